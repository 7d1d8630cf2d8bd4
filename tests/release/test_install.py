"""The package as users install it, used from an empty folder."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.app import CHROMIUM, NO_CHROMIUM, chromium, served

ROOT = Path(__file__).parents[2]
FOLDERS = ("cli", "core", "examples", "pages", "prompts", "ui")


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(checkout):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=checkout)
    return next(checkout.glob("dist/*.whl"))


def as_git_url(checkout):
    run("git", "init", cwd=checkout)
    run("git", "add", ".", cwd=checkout)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "All", cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.fixture(params=[as_wheel, as_git_url])
def command(request, tmp_path):
    """The new environment borrows this one's dependencies. A folder named in a .pth file brings no editable install."""
    checkout, environment = tmp_path / "checkout", tmp_path / "environment"
    ignored = shutil.ignore_patterns(".venv", ".git", ".*_cache", ".mypy_root", "__pycache__", "benchmarks", "*.egg-*")
    shutil.copytree(ROOT, checkout, ignore=ignored)
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed")
    run(environment / "bin" / "python", "-m", "pip", "install", *options, request.param(checkout), cwd=tmp_path)
    shutil.rmtree(checkout)
    return environment / "bin" / "autoagents"


def test_every_package_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent.relative_to(ROOT) for name in FOLDERS for file in (ROOT / name).rglob("*.py")}
    folders.remove(Path("examples/program"))  # an attachment, which ships as data
    assert set(listed) == {"autoagents_studio", *(".".join(("autoagents_studio", *path.parts)) for path in folders)}


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason=NO_CHROMIUM)
def test_the_installed_command_runs_a_task_and_serves_the_app(command, endpoint, home, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    report = json.loads(run(command, "run", "Write a note.", "--json", cwd=empty))
    assert report["result"].startswith("Output for 'Write it.'")
    with served({"AUTOAGENTS_HOME": home}, [command], cwd=empty) as url, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{url}/run?id={report['id']}")
        expect(page.get_by_text(report["result"])).to_be_visible(timeout=45_000)
        page.get_by_role("link", name="Home").click()
        expect(page.get_by_text("trivia", exact=False).first).to_be_visible(timeout=45_000)
        expect(page.get_by_role("button", name="Deploy")).to_have_count(0)
        page.locator(".st-key-example-run-leases button").click(timeout=45_000)
        page.get_by_role("gridcell", name="2030-02-28").click(timeout=45_000)
        expect(page.get_by_role("region", name="Canal Street.pdf").locator("mark")).to_be_visible(timeout=45_000)
    assert list(empty.iterdir()) == []
