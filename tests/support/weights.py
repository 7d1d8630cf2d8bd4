"""Which built-in models count as downloaded, whatever this computer's own cache holds."""

from pathlib import Path

from autoagents_studio.core.llm.builtin.known_models import Model


def only_on_disk(monkeypatch, *models):
    monkeypatch.setattr(Model, "on_disk", lambda model: Path(f"{model.name}.gguf") if model in models else None)
