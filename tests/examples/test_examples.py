from pathlib import Path

import pytest

from autoagents_studio import examples
from autoagents_studio.core.design import rules
from autoagents_studio.examples import EXAMPLES

FOLDER = Path(examples.__file__).parent


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_an_example_has_no_warning_and_brings_its_documents(example):
    assert rules.check(example.design()) == []
    assert dict(example.documents()) == {
        str(path.relative_to(FOLDER / example.key)): path.read_bytes()
        for path in FOLDER.glob(f"{example.key}/**/*.*")
        if path.suffix != ".pyc"
    }


def test_every_team_file_is_listed():
    assert sorted(example.key for example in EXAMPLES) == sorted(path.stem for path in FOLDER.glob("*.yaml"))
