"""User accounts, their monthly allowances, and the API tokens with which programs act as a user."""

from dataclasses import dataclass

from ...access import email_address
from ...errors import BadInput
from ...store.account_store import ApiTokenStore
from ...store.caps import EVERYONE, allowance_of
from ...store.job_store import Caps
from ...text.strings import fold, is_valid_unicode, one_line, suggest
from ..action_context import ActionContext
from ..model_problems import refusing_unpriced_limits

MAX_NAME = 80


@dataclass(frozen=True)
class Account:
    name: str
    caps: Caps
    tokens: int
    cost: float


class Accounts:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._people = context.store.accounts

    def arrive(self) -> None:
        self._people.note(self._context.user)

    def others(self) -> list[str]:
        return [name for name in self._people.allowances() if name not in (EVERYONE, self._context.user)]

    def mine(self) -> Account:
        """Returns the user's account with its effective caps: their own, or else everyone's."""
        user = self._context.user
        return Account(user, allowance_of(self._context.store.database, user), *self._people.spent_by(user))

    def accounts(self) -> list[Account]:
        """Returns each account with only its own caps. The first is `EVERYONE`."""
        self._context.require_admin()
        allowances = {EVERYONE: Caps()} | self._people.allowances()
        return [Account(name, caps, *self._people.spent_by(name)) for name, caps in allowances.items()]

    def allow(self, name: str, tokens: int | None, cost: float | None) -> None:
        self._context.require_admin()
        name = name if name == EVERYONE else email_address(name)
        with refusing_unpriced_limits(self._context.store):
            self._people.allow(name, Caps.given(tokens=tokens, cost=cost))

    def has_allowances(self) -> bool:
        return any(caps != Caps() for caps in self._people.allowances().values())

    def has_unowned(self) -> bool:
        """Whether there is work from before sign-in was set up, or from a command that named no user."""
        return self._context.is_admin and self._people.has_unowned()

    def adopt_unowned(self) -> None:
        self._context.require_admin()
        self._people.adopt_unowned(self._context.user)


class ApiTokens:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._tokens = ApiTokenStore(context.store.database)

    def listed(self) -> dict[str, float]:
        return self._tokens.of(self._context.user)

    def make(self, name: str) -> str:
        """Returns the new token, which cannot be shown again."""
        name = " ".join(name.split())
        if not (0 < len(name) <= MAX_NAME and name.isprintable() and is_valid_unicode(name)):
            raise BadInput(
                f"Give the token a name of up to {MAX_NAME} characters, such as the program that will use it."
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
