import asyncio
import os
from pathlib import Path
from uuid import uuid4

import pytest

from autoagents_studio.core.tools.sandbox import bubblewrap
from autoagents_studio.core.tools.sandbox.bubblewrap import Limits
from autoagents_studio.core.tools.sandbox.run_python import run_python

PYTEST = "import pytest, sys; sys.exit(pytest.main(['-q']))"


def test_a_program_fails_its_tests_is_fixed_and_passes(folder):
    folder.call("write_file", path="add.py", content="def add(a, b): return a - b")
    folder.attach("test_add.py", "from add import add\ndef test_add(): assert add(2, 3) == 5")
    failed = folder.call("run_python", code=PYTEST)
    assert (failed.ok, "1 failed" in failed.text) == (False, True)
    folder.call("write_file", path="add.py", content="def add(a, b): return a + b")
    passed = folder.call("run_python", code=PYTEST)
    assert (passed.ok, "1 passed" in passed.text, passed.changes) == (True, True, {})


def test_pandas_reads_attachments_and_only_changes_come_back(folder):
    folder.attach("sales.csv", "n\n2\n3\n")
    for path in ("same.txt", "old/gone.txt", "edited.txt"):
        folder.call("write_file", path=path, content="a")
    code = """
import os, pandas
total = pandas.read_csv('sales.csv').n.sum() + pandas.read_csv('attachments/sales.csv').n.sum()
open('old/total.txt', 'w').write(str(total))
open('edited.txt', 'a').write('b')
os.remove('old/gone.txt')
"""
    assert set(folder.call("run_python", code=code).changes) == {"old/total.txt", "edited.txt", "old/gone.txt"}
    assert folder.contents() == {"same.txt": b"a", "edited.txt": b"ab", "old/total.txt": b"10"}


def test_a_program_sees_no_key_no_file_of_the_user_and_no_network(folder, site, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    (tmp_path / "diary.txt").write_text("private")
    folder.attach("a.txt", "original")
    server = site({})
    code = f"""
import os, socket
print('made-up-key' in str(os.environ), os.path.exists({str(tmp_path / "diary.txt")!r}), os.path.exists({__file__!r}))
for attempt in (lambda: socket.create_connection({server.server_address}), lambda: open('a.txt', 'w')):
    try: attempt()
    except OSError: print('refused')
"""
    assert folder.call("run_python", code=code).text == "False False False\nrefused\nrefused\nExit status 0."


def test_links_and_names_that_suit_no_disk_are_not_kept(folder, tmp_path):
    (tmp_path / "diary.txt").write_text("private")
    code = f"""
import os
os.symlink({str(tmp_path / "diary.txt")!r}, 'file'); os.symlink({str(tmp_path)!r}, 'folder'); os.mkfifo('pipe')
for name in ('a:b', '..\\\\up', 'Fine.txt', 'fine.txt', b'\\xff'): open(name, 'w').close()
"""
    outcome = folder.call("run_python", code=code)
    assert list(outcome.changes) == ["Fine.txt"]
    assert "'file' is a link" in outcome.text


@pytest.mark.parametrize(
    ("limits", "code", "told"),
    [
        (Limits(seconds=0.3), "while True: pass", "limit of 0.3 seconds"),
        (Limits(memory_bytes=2**27), "bytearray(2**28)", "MemoryError"),
        (
            Limits(memory_bytes=2**27),
            "import os, time; os.fork(); os.fork(); a = b'x' * 2**26; time.sleep(30)",
            "limit of 128 MB of memory",
        ),
        (
            Limits(processes=8),
            "import subprocess; [p.wait() for p in [subprocess.Popen(['sleep', '30']) for _ in range(20)]]",
            "Resource temporarily unavailable",
        ),
        (Limits(disk_bytes=2**20), "for n in range(4): open(f'{n}', 'wb').write(bytes(2**19))", "No space left"),
        (Limits(disk_bytes=2**20), "for n in range(4): open(f'{n}', 'wb').truncate(2**19)", "past its limit"),
        (Limits(), "for n in range(2001): open(f'{n}', 'w').close()", "past its limit"),
        (Limits(output_bytes=2**20), "while True: print('x' * 999)", "limit of 1 MB of output"),
    ],
)
def test_each_limit_stops_the_program_and_is_named(folder, limits, code, told):
    outcome = folder.call(run_python(limits), code=code)
    assert not outcome.ok
    assert told in outcome.text


def test_long_output_keeps_both_ends(folder):
    text = folder.call("run_python", code="print('first', 'x' * 50_000, 'last')").text
    assert text.startswith("first")
    assert text.endswith("last\nExit status 0.")
    assert "[cut here: 44,012 bytes" in text


def test_a_cancelled_call_leaves_no_process(folder):
    mark = uuid4().hex
    code = f"import os, sys; os.execv(sys.executable, [sys.executable, '-c', 'import time; time.sleep(50)', '{mark}'])"

    def running():
        try:
            return any(mark.encode() in path.read_bytes() for path in Path("/proc").glob("[0-9]*/cmdline"))
        except OSError:
            return running()

    async def until(state):
        async with asyncio.timeout(20):
            while running() != state:  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    async def cancel():
        call = asyncio.create_task(run_python().run({"code": code}, folder.workspace))
        await until(True)
        call.cancel()
        await until(False)

    asyncio.run(cancel())
    assert not running()


def test_the_sandbox_of_an_ordinary_user_runs_and_confines_too(folder, monkeypatch):
    monkeypatch.setattr(bubblewrap, "_probe", lambda _: (False, ""))
    code = f"import os; open('a', 'w').write(str((os.getppid(), os.path.exists({__file__!r}))))"
    folder.call("run_python", code=code)
    assert folder.contents() == {"a": b"(1, False)"}


def test_without_a_sandbox_each_call_asks_and_says_how_to_get_one(folder, monkeypatch):
    assert bubblewrap.missing() == ""
    monkeypatch.setenv("PATH", os.devnull)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    tool = run_python()
    assert tool.asks
    assert "apt install bubblewrap" in tool.refusal
    folder.call(tool, code="import os; open('a', 'w').write(os.environ.get('OPENAI_API_KEY', 'no key'))")
    assert folder.contents() == {"a": b"no key"}


def test_memory_that_processes_share_counts_once(folder):
    code = "import os, time\nshared = b'x' * 150 * 2**20\nos.fork(); os.fork(); time.sleep(0.5)"
    outcome = folder.call(run_python(Limits(memory_bytes=400 * 2**20)), code=code)
    assert (outcome.ok, "Stopped" in outcome.text) == (True, False)


def test_a_full_tmp_is_named(folder):
    code = "for n in range(9): open(f'/tmp/{n}', 'wb').write(b'x' * 2**19)"
    outcome = folder.call(run_python(Limits(disk_bytes=2 * 2**20)), code=code)
    assert "No space left on device" in outcome.text
    assert "The sandbox's /tmp was full. It holds 2 MB." in outcome.text


def test_a_traceback_keeps_the_programs_own_lines_and_the_error(folder):
    text = folder.call(run_python(), code="import yaml\nyaml.safe_load('[')").text
    assert ("yaml.safe_load('[')" in text, "ParserError" in text, "site-packages" in text) == (True, True, False)


def test_where_apparmor_forbids_the_sandbox_the_remedy_is_given(tmp_path, monkeypatch):
    (switch := tmp_path / "switch").write_text("1\n")
    monkeypatch.setattr(bubblewrap, "APPARMOR_SWITCH", switch)
    monkeypatch.setattr(bubblewrap, "_probe", lambda _: (False, "bwrap: setting up uid map: Permission denied"))
    assert "sudo tee /etc/apparmor.d/bwrap" in bubblewrap.missing()
    switch.write_text("0\n")
    assert "AppArmor" not in bubblewrap.missing()
