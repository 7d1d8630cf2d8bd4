"""Which weights the built-in server takes. The hub is replaced by a folder."""

import huggingface_hub
import pytest

from autoagents_studio.core.errors import StudioError
from autoagents_studio.core.llm.builtin import known_models, weights
from autoagents_studio.core.llm.builtin.known_models import DEFAULT, QWEN3, SMOLLM2


class Hub:
    def __init__(self, folder):
        self.folder, self.refused, self.events = folder, set(), []

    def download(self, repo, name, **_):
        self.events.append(repo)
        if repo in self.refused:
            raise OSError("403 Forbidden")
        (file := self.folder / repo / name).parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        return file

    def cached(self, repo, name):
        return str(file) if (file := self.folder / repo / name).exists() else None

    def find(self, choice=""):
        return weights.find(choice, self.events.append)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    monkeypatch.setattr(known_models, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", hub.cached)
    monkeypatch.setattr(weights, "hf_hub_download", hub.download)
    monkeypatch.setattr(weights, "convert", lambda folder, target, precision: target.touch())
    return hub


def test_the_default_comes_ready_made_and_its_size_is_said_first(hub):
    assert known_models.to_download("") is DEFAULT
    name, file = hub.find()
    said, asked = hub.events
    assert (name, file.suffix, asked) == (DEFAULT.name, ".gguf", DEFAULT.sources[0].repo)
    assert f"{DEFAULT.sources[0].gigabytes} GB" in said
    assert known_models.to_download("") is None


def test_the_makers_weights_are_converted_where_the_ready_file_is_refused(hub):
    hub.refused = {DEFAULT.sources[0].repo}
    assert hub.find() == (DEFAULT.name, DEFAULT.sources[1].converted)


def test_a_download_that_fails_names_each_source_that_was_tried(hub):
    hub.refused = {source.repo for source in DEFAULT.sources}
    with pytest.raises(StudioError, match=r"GGUF: 403 Forbidden; .*: 403 Forbidden"):
        hub.find(DEFAULT.name)
    assert hub.find()[0] == SMOLLM2.name


@pytest.mark.parametrize(("earlier", "offer"), [(SMOLLM2, DEFAULT), (QWEN3, None)])
def test_an_earlier_default_on_disk_starts_no_download_and_the_weak_one_brings_an_offer(hub, earlier, offer):
    hub.find(earlier.name)
    hub.events.clear()
    assert (hub.find()[0], hub.events, known_models.upgrade_for("")) == (earlier.name, [], offer)
    assert known_models.upgrade_for(earlier.name) is None


@pytest.mark.parametrize(
    ("choice", "name"),
    [
        ("Qwen3-4B", "Qwen3-4B"),
        ("qwen/qwen3-4b-gguf", "Qwen3-4B"),
        ("smollm2-1.7b-instruct", "SmolLM2-1.7B-Instruct"),
        ("HuggingFaceTB/SmolLM2-360M-Instruct", "SmolLM2-360M-Instruct"),
        ("SmolLM2-135M-Instruct", "SmolLM2-135M-Instruct"),
        ("someone/Other-GGUF/quants/other.gguf", "Other"),
    ],
)
def test_the_names_of_earlier_releases_still_work(hub, choice, name):
    assert hub.find(choice)[0] == name
