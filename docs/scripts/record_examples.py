"""Records the examples' finished runs on the built-in model, as they come out.

python docs/scripts/record_examples.py [KEY ...]
"""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from autoagents_studio import Studio, examples

FOLDER = Path(examples.__file__).parent


def record(key: str) -> None:
    with TemporaryDirectory() as home:
        with Studio(home) as studio:
            report = studio.run(team=FOLDER / f"{key}.yaml", attach=[FOLDER / key])
        if report["status"] != "done":
            sys.exit(f"The run of {key} is {report['status']}. {report['error'] or ''}")
        (recording := FOLDER / "runs" / f"{key}.db").unlink(missing_ok=True)
        with closing(sqlite3.connect(Path(home) / "studio.db")) as database:
            database.execute("VACUUM INTO ?", [str(recording)])
    print(report["result"], *report["warnings"], sep="\n")


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "AUTOAGENTS_"))]:
        del os.environ[name]
    for key in sys.argv[1:] or [example.key for example in examples.EXAMPLES if example.finished_run]:
        record(key)
