"""The models that the built-in server knows by name, where each comes from, and which of them are on disk."""

from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

CONFIG_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")


@dataclass(frozen=True)
class Source:
    """A ready-made GGUF file, or the original weights, which need converting."""

    repo: str
    files: tuple[str, ...]
    gigabytes: float | None = None
    precision: str = "Q8_0"

    @property
    def is_gguf(self) -> bool:
        return len(self.files) == 1

    @property
    def converted(self) -> Path:
        return user_cache_path("autoagents-studio") / f"{self.repo.rpartition('/')[2]}-{self.precision}.gguf"

    def on_disk(self) -> Path | None:
        if not self.is_gguf:
            return self.converted if self.converted.exists() else None
        from huggingface_hub import try_to_load_from_cache  # slow to import

        cached = try_to_load_from_cache(self.repo, self.files[0])
        return Path(cached) if isinstance(cached, str) else None


@dataclass(frozen=True)
class Model:
    name: str
    sources: tuple[Source, ...]  # tried in this order

    def on_disk(self) -> Path | None:
        return next(filter(None, (source.on_disk() for source in self.sources)), None)


def _smollm2(size: str, gigabytes: float, precision: str) -> Model:
    name = f"SmolLM2-{size}-Instruct"
    return Model(name, (Source(f"HuggingFaceTB/{name}", (*CONFIG_FILES, "model.safetensors"), gigabytes, precision),))


_SMOLLM3_FILES = (*CONFIG_FILES, "chat_template.jinja", *(f"model-0000{n}-of-00002.safetensors" for n in (1, 2)))
SMOLLM3 = Model(
    "SmolLM3-3B",
    (
        Source("ggml-org/SmolLM3-3B-GGUF", ("SmolLM3-Q4_K_M.gguf",), 1.9),
        Source("HuggingFaceTB/SmolLM3-3B", _SMOLLM3_FILES, 6.2, "Q4_0"),
    ),
)
QWEN3 = Model("Qwen3-4B", (Source("Qwen/Qwen3-4B-GGUF", ("Qwen3-4B-Q4_K_M.gguf",), 2.5),))
SMOLLM2 = _smollm2("1.7B", 3.4, "Q4_0")

DEFAULT = SMOLLM3
DEFAULT_CANDIDATES = (DEFAULT, QWEN3, SMOLLM2)
"""With no model chosen, the first of these that is on disk is used, so that an upgrade starts no download."""
KNOWN = (*DEFAULT_CANDIDATES, _smollm2("360M", 0.7, "Q8_0"), _smollm2("135M", 0.3, "Q8_0"))


def known(choice: str) -> Model | None:
    """Looks up a model by name or repository. An empty choice gives the model that is used by default."""
    if not choice:
        return next((model for model in DEFAULT_CANDIDATES if model.on_disk()), DEFAULT)
    names = {name.lower(): model for model in KNOWN for name in (model.name, *(s.repo for s in model.sources))}
    return names.get(choice.lower())


def to_download(choice: str) -> Model | None:
    """The known model that the next use of this choice would fetch."""
    model = known(choice)
    return model if model and not model.on_disk() else None


def upgrade_for(choice: str) -> Model | None:
    """The model to recommend to a user who gets SmolLM2 only because it is already on disk."""
    return DEFAULT if not choice and known(choice) is SMOLLM2 else None


def download_size(model: Model) -> str:
    first, *others = (f"{source.gigabytes} GB" for source in model.sources)
    return f"{first}, or {others[-1]} if the hub refuses the ready-made file" if others else first
