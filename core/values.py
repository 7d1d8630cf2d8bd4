"""The base of every immutable value, and the hash that identifies one."""

import hashlib
from typing import Self

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json


class Value(BaseModel):
    # A command uses few of the classes, so each one's validator is built when it is first needed.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def but(self, **changes: object) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate({**self.__dict__, **changes})


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()[:32]
