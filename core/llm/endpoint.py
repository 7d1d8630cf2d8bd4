"""Which models serve which role, and where they are."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from ..errors import BadInput
from ..values import Value

Role = Literal["planner", "observer", "agent"]

OPENAI_URL = "https://api.openai.com/v1"
BUILT_IN = "built-in"


@dataclass(frozen=True)
class Provider:
    name: str
    url: str
    hint: str
    local: bool = False


PROVIDERS = (
    Provider("OpenAI", OPENAI_URL, "Make a key at platform.openai.com."),
    Provider(
        "Azure",
        "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        "Put your resource's name in the address. The model is the name of your deployment.",
    ),
    Provider("Anthropic", "https://api.anthropic.com/v1", "Make a key in the Anthropic console."),
    Provider("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "Make a key in Google AI Studio."),
    Provider("OpenRouter", "https://openrouter.ai/api/v1", "Models are named maker/model."),
    Provider(
        "Ollama",
        "http://localhost:11434/v1",
        "No key. Start Ollama with OLLAMA_CONTEXT_LENGTH=16384 or more: it drops what does not fit without a word.",
        local=True,
    ),
    Provider("LM Studio", "http://localhost:1234/v1", "No key. Start the server in the Developer tab.", local=True),
    Provider(
        "vLLM",
        "http://localhost:8000/v1",
        "For native tool calls, start it with --enable-auto-tool-choice and a --tool-call-parser.",
        local=True,
    ),
)


class Price(Value):
    """US dollars for a million tokens."""

    prompt: float
    completion: float


class Connection(Value):
    """The user's choice of models, as it is stored. It never holds a key."""

    url: str = ""
    """Empty for the built-in model."""
    model: str = ""
    planner_model: str = ""
    observer_model: str = ""
    built_in: str = ""
    """A GGUF file or hub repository for the built-in server, in place of its default."""
    prices: dict[str, Price] = {}  # noqa: RUF012


@dataclass(frozen=True)
class Endpoint:
    """A connection as this process uses it, with its key."""

    connection: Connection
    key: str = field(default="", repr=False)

    @property
    def is_built_in(self) -> bool:
        return not self.connection.url

    @property
    def place(self) -> str:
        return self.connection.url or BUILT_IN

    @property
    def host(self) -> str:
        return urlsplit(self.connection.url).hostname or ""

    def model_for(self, role: Role, own: str | None = None) -> str:
        """The built-in server holds one model, so there it serves every role and agent."""
        chosen = self.connection
        if self.is_built_in:
            return f"{BUILT_IN} {chosen.built_in}".strip()
        by_role = {"planner": chosen.planner_model, "observer": chosen.observer_model, "agent": own}
        return by_role[role] or chosen.model


def clean_url(url: str) -> str:
    """One spelling for each address, because keys are filed under it."""
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or any(character.isspace() for character in url):
        raise BadInput("The endpoint's address should be a URL such as http://localhost:11434/v1. Correct it.")
    if parts.username or parts.password or parts.query:
        raise BadInput("The endpoint's address may not hold a password or a query. Give the key separately.")
    return parts._replace(netloc=parts.netloc.lower()).geturl()


def clean_key(key: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput("The API key holds a character that no key has. Copy it again from your provider.")
    return key
