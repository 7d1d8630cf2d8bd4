import pytest

from autoagents_studio.core.design.files import team_file


@pytest.fixture
def document():
    def step(id_, agents, needs=()):
        fields = {"instruction": f"Do {id_}.", "agents": agents, "needs": list(needs), "expected_output": "Text."}
        return {"id": id_, "title": id_.capitalize(), **fields}

    return {
        "task": "Write a note.",
        "agents": [
            {"name": "Data Analyst", "goal": "Count, in €.", "tools": ["read_file", "run_python"]},
            {"name": "Writer", "goal": "Write."},
        ],
        "steps": [
            step("facts", ["Data Analyst"]),
            step("draft", ["Writer"], ["facts"]),
            step("final", ["Writer", "Data Analyst"], ["draft"]),
        ],
    }


@pytest.fixture
def design(document):
    return team_file.from_dict(document)
