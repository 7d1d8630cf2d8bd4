import pytest

from autoagents_studio import Studio
from autoagents_studio.cli.progress import announce_built_in
from autoagents_studio.core.llm.builtin.known_models import DEFAULT, SMOLLM2, download_size
from support.weights import only_on_disk


@pytest.mark.parametrize(
    ("on_disk", "names_size", "offers_better"), [([], True, False), ([SMOLLM2], True, True), ([DEFAULT], False, False)]
)
def test_the_command_names_a_download_and_offers_the_better_model(
    monkeypatch, capsys, on_disk, names_size, offers_better
):
    only_on_disk(monkeypatch, *on_disk)
    with Studio() as studio:
        announce_built_in(studio.actions())
    said = capsys.readouterr().err
    assert (download_size(DEFAULT) in said) == names_size
    assert (f"AUTOAGENTS_BUILTIN_MODEL={DEFAULT.name}" in said) == offers_better
