import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
DECLARED = [Requirement(line) for line in CONFIG["project"]["dependencies"]]
EXTRAS = CONFIG["project"]["optional-dependencies"]
OCR, EXPORT = (list(map(Requirement, EXTRAS[extra])) for extra in ("ocr", "export"))


def imported_modules():
    for package in CONFIG["tool"]["setuptools"]["packages"]:
        for file in ROOT.joinpath(*package.split(".")[1:]).glob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module


def test_every_library_that_the_source_imports_is_declared():
    libraries = {module.partition(".")[0] for module in imported_modules()}
    libraries -= {"autoagents_studio", *(needed.name for needed in OCR), *sys.stdlib_module_names}
    declared, providers = {canonicalize_name(needed.name) for needed in DECLARED + EXPORT}, packages_distributions()
    assert "pydantic" in libraries
    assert {name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(name, ())))} == set()


def conditions(requirement):
    """Those of its marker, which the lock writes in its own order and with its own name for Python's version."""
    marker = str(requirement.marker).replace("python_full_version", "python_version")
    return set(marker.split(" and ")) if requirement.marker else set()


@pytest.mark.parametrize(
    ("lock", "declared"),
    [("requirements.txt", DECLARED), ("requirements-ocr.txt", OCR), ("requirements-export.txt", EXPORT)],
)
def test_the_lock_pins_a_fitting_version_of_every_declared_library(lock, declared):
    lines = (ROOT / lock).read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if "==" in line]
    for needed in declared:
        same = [pin for pin in pins if pin.name == canonicalize_name(needed.name)]
        versions = [one.version for pin in same if conditions(needed) <= conditions(pin) for one in pin.specifier]
        assert versions, needed
        assert all(version in needed.specifier for version in versions), needed


def test_the_tools_of_development_are_pinned_apart_from_the_app():
    def pinned(lock):
        return {line.partition("==")[0] for line in (ROOT / lock).read_text(encoding="utf-8").splitlines()}

    app, tools = pinned("requirements.txt"), pinned("requirements-dev.txt")
    assert {Requirement(line).name for line in EXTRAS["dev"]} <= app | tools
    assert {"playwright", "mypy", "ruff"} <= tools - app
