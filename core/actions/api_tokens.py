"""Making and withdrawing the tokens with which a person's programs act as them."""

from ..errors import BadInput
from ..store.api_tokens import ApiTokenStore
from ..text import fold, is_whole, one_line, suggest
from .context import ActionContext

LONGEST_NAME = 80


class ApiTokens:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._tokens = ApiTokenStore(context.store.database)

    def listed(self) -> dict[str, float]:
        return self._tokens.of(self._context.user)

    def make(self, name: str) -> str:
        """It cannot be shown again."""
        name = " ".join(name.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and is_whole(name)):
            raise BadInput(
                f"Give the token a name of up to {LONGEST_NAME} characters, such as the program that will use it."
            )
        with self._context.store.transaction():
            if fold(name) in map(fold, self.listed()):
                raise BadInput(f"You have a token '{name}' already. Withdraw it first, or choose another name.")
            return self._tokens.add(self._context.user, name)

    def withdraw(self, name: str) -> None:
        names = {fold(own): own for own in self.listed()}
        if fold(name) not in names:
            raise BadInput(f"You have no token '{one_line(name)}'. {suggest(name, names.values())}")
        self._tokens.delete(self._context.user, names[fold(name)])

    def owner_of(self, token: str) -> str | None:
        return self._tokens.owner_of(token)
