"""How the journal stores requests and replies. Each message of an attempt is stored once.

Messages are numbered in the order in which they first appear. A request lists a message that is new, and the number
of one that is not, so the calls of a lane have to be read in order.
"""

from ..llm.messages import Json, Message, Reply, Request


class MessageLog:
    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._numbers: dict[str, int] = {}

    def pack_request(self, request: Request) -> Json:
        """Once its row is saved, pass the request to `note`, which numbers its new messages."""
        listed = [self._number_or_whole(message) for message in request.messages]
        return request.model_dump(exclude={"messages"}, exclude_defaults=True) | {"messages": listed}

    def note(self, request: Request, stored: Json) -> None:
        for message, item in zip(request.messages, stored["messages"], strict=True):
            if not isinstance(item, int):
                self.add(message)

    def read_request(self, stored: Json) -> Request:
        messages = [self._messages[item] if isinstance(item, int) else self._read(item) for item in stored["messages"]]
        return Request.model_validate(stored | {"messages": messages})

    def pack_reply(self, reply: Reply) -> Json:
        return reply.model_dump(exclude={"message"}) | {"message": _compact(reply.message)}

    def read_reply(self, stored: Json) -> Reply:
        return Reply.model_validate(stored | {"message": self._read(stored["message"])})

    def _number_or_whole(self, message: Message) -> int | Json:
        number = self._numbers.get(message.model_dump_json())
        return _compact(message) if number is None else number

    def _read(self, stored: Json) -> Message:
        return self.add(Message.model_validate(stored))

    def add(self, message: Message) -> Message:
        self._numbers[message.model_dump_json()] = len(self._messages)
        self._messages.append(message)
        return message


def _compact(message: Message) -> Json:
    parts = [{"kind": part.kind} | part.model_dump(exclude_defaults=True) for part in message.parts]
    return {"role": message.role, "parts": parts}
