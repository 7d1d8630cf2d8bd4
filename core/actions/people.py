"""What an administrator sees of those who sign in, and what each may spend in a month."""

from dataclasses import dataclass

from ..access import email_address
from ..store.budget import EVERYONE, allowance_of
from ..store.jobs import Caps
from .context import ActionContext
from .cost_limits import refusing_unpriced_limits


@dataclass(frozen=True)
class Account:
    name: str
    caps: Caps
    tokens: int
    cost: float


class People:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._people = context.store.people

    def arrive(self) -> None:
        self._people.note(self._context.user)

    def others(self) -> list[str]:
        return [name for name in self._people.allowances() if name not in (EVERYONE, self._context.user)]

    def mine(self) -> Account:
        """With the caps that hold, whether they are the person's own or everyone's."""
        user = self._context.user
        return Account(user, allowance_of(self._context.store.database, user), *self._people.spent_by(user))

    def accounts(self) -> list[Account]:
        """With each one's own caps. The first is `EVERYONE`."""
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
        """There is work from before sign-in was set up, or from a command that named no user."""
        return self._context.is_admin and self._people.has_unowned()

    def adopt_unowned(self) -> None:
        self._context.require_admin()
        self._people.adopt_unowned(self._context.user)
