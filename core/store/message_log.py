"""How the journal stores requests and replies. Each message of an attempt is stored once.

Messages are numbered in the order in which they first appear. A request lists a message that is new, and the number
of one that is not, so the calls of a lane have to be read in order.
"""

from ..llm.chat.wire import typed_message, typed_tool_call
from ..llm.messages import Json, Message, Reply, Request, ToolDefinition, assistant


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
        if "purpose" not in stored:
            return _request_of_release_0_1(stored)
        messages = [self._messages[item] if isinstance(item, int) else self._read(item) for item in stored["messages"]]
        return Request.model_validate(stored | {"messages": messages})

    def pack_reply(self, reply: Reply) -> Json:
        return reply.model_dump(exclude={"message"}) | {"message": _compact(reply.message)}

    def read_reply(self, stored: Json) -> Reply:
        if "message" not in stored:
            return _reply_of_release_0_1(stored)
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


def _request_of_release_0_1(body: Json) -> Request:
    """That release stored the body of the Chat Completions request."""
    return Request(
        purpose=None,
        model=body.get("model", ""),
        messages=tuple(map(typed_message, body.get("messages", ()))),
        max_tokens=body.get("max_tokens") or body.get("max_completion_tokens", 0),
        json_schema=body.get("response_format", {}).get("json_schema", {}).get("schema"),
        tools=tuple(ToolDefinition(**tool["function"]) for tool in body.get("tools", ())),
    )


def _reply_of_release_0_1(stored: Json) -> Reply:
    message = assistant(stored["text"], stored["thoughts"], tuple(map(typed_tool_call, stored["tool_calls"])))
    return Reply(message=message, finish=stored["finish"], usage=stored["usage"])
