"""Putting tool calls together from their pieces, which may lack an index or an id, or repeat the name."""

import json
from dataclasses import dataclass, field

from ..messages import Json, ToolCall, new_call_id

STANDARD_FIELDS = ("index", "id", "type", "function")


@dataclass
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)
    """Fields of the provider's own, such as the signature that Gemini wants back."""

    def is_complete(self) -> bool:
        try:
            return isinstance(json.loads(self.arguments), dict)
        except (ValueError, RecursionError):
            return False

    def ends_before(self, id_: str, name: str, arguments: str) -> bool:
        """Whether a piece starts the next call. Gemini sends every call under one index, or none."""
        if not (name and self.name):
            return False
        if id_ and self.id and id_ != self.id:
            return True
        if self.id:
            return bool(arguments.strip()) and self.is_complete()
        return name != self.name or self.is_complete()


class ToolCalls:
    def __init__(self) -> None:
        self._calls: list[_Call] = []

    def add(self, piece: Json) -> None:
        index, id_, function = piece.get("index"), piece.get("id") or "", piece.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        recent = [call for call in reversed(self._calls) if index in (None, call.index)]
        call = next((call for call in recent if id_ and call.id == id_), recent[0] if recent else None)
        if call is None or call.ends_before(id_, name, arguments):
            self._calls.append(call := _Call(index))
        call.id = call.id or id_
        call.name += name if name != call.name else ""
        call.arguments += arguments
        call.extra |= {key: value for key, value in piece.items() if value and key not in STANDARD_FIELDS}

    def finished(self) -> list[ToolCall]:
        """Each with an id of its own, because a tool's result is matched to its call by that."""
        by_id: dict[str, ToolCall] = {}
        for call in self._calls:
            if call.name:
                id_ = call.id if call.id and call.id not in by_id else new_call_id()
                by_id[id_] = ToolCall(
                    id=id_, name=call.name, arguments=call.arguments or "{}", provider_data=call.extra
                )
        return list(by_id.values())
