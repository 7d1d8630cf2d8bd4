"""What differs between the three protocols. Each has a module of its own, so that only its own SDK is imported."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import ClassVar

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from ..messages import Json, Request

STAND_IN_KEY = "none"
"""For the SDKs, which would otherwise look for a key of their own. The gate sends the real one."""


class Quirk(Enum):
    NO_STREAM = auto()
    NO_THOUGHT_SUMMARY = auto()
    NO_ENCRYPTED_THOUGHTS = auto()


class NativeProtocol(ABC):
    suffix: ClassVar[str]
    """A pattern for the end of an address that the SDK adds by itself."""
    listing_path: ClassVar[str]

    @abstractmethod
    def __init__(self, base_url: str, http: httpx2.AsyncClient) -> None: ...

    @staticmethod
    @abstractmethod
    def headers(key: str) -> dict[str, str]: ...

    @abstractmethod
    def model(self, name: str, quirks: set[Quirk]) -> Model:
        """pydantic-ai leaves out what it does not know a model to take, and it cannot know a deployment's name.

        So each model is said to take schemas and reasoning, and a refusal teaches otherwise.
        """

    def settings(self, model: Model, request: Request) -> ModelSettings:
        """Those of this protocol alone."""
        return {}

    def next_page(self, page: Json) -> Json | None:
        """The query for the rest of the list of models."""
        return None
