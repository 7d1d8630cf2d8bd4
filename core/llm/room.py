"""How large a request a model takes, prompt and reply together, in tokens as this program estimates them."""

from dataclasses import dataclass

from .faults import ModelFault
from .profile import LEAST_CONTEXT_TOKENS

# The estimate of a prompt can be a little low.
MARGIN = 0.95
REPLY_SHARE = 1 / 5
LEAST_REPLY_TOKENS = 200


@dataclass(frozen=True)
class Room:
    most: int
    """A larger request is known to be refused."""
    aim: int
    """The size to shorten a request to. It is a guess where the endpoint has stated no limit."""

    @classmethod
    def within(cls, limit: int) -> "Room":
        return cls(limit, int(limit * MARGIN))

    @classmethod
    def after(cls, refusal: ModelFault, prompt: int, reply: int) -> "Room":
        """What follows from the refusal of a request of these sizes."""
        size = prompt + reply
        estimated = size if refusal.kind == "too_large" else prompt
        undercount = max((refusal.tokens_asked or 0) / estimated, 1)
        if refusal.token_limit and (limit := int(refusal.token_limit / undercount)) < size:
            return cls(min(refusal.token_limit, size - 1), int(limit * MARGIN))
        # A stated limit that the request seemed to keep to shows that the estimate is low, though not by how much.
        return cls(size - 1, size * 2 // 3 if refusal.token_limit else size // 2)

    def narrowed(self, other: "Room") -> "Room":
        """No model has less room than the least context, so one odd refusal cannot stop all later requests."""
        most, aim = min(self.most, other.most), min(self.aim, other.aim)
        return Room(max(most, LEAST_CONTEXT_TOKENS), max(aim, int(LEAST_CONTEXT_TOKENS * MARGIN)))

    def for_prompt(self, reply: int) -> int:
        return self.aim - self._least_reply(reply)

    def for_reply(self, prompt: int, reply: int) -> int | None:
        """The reply's limit, lowered as far as needed. None if the prompt leaves too little for it."""
        least = self._least_reply(reply)
        return None if prompt + least > self.most else min(reply, max(self.aim - prompt, least))

    def _least_reply(self, wanted: int) -> int:
        return min(wanted, max(int(self.aim * REPLY_SHARE), LEAST_REPLY_TOKENS))
