"""Read-only sharing of designs and runs. A reader gets copies of the content, and can never act on the original."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...access import email_address
from ...design.model import Design
from ...errors import NotFound
from ...store.account_store import Shareable
from ...store.caps import EVERYONE
from ..action_context import ActionContext
from ..designs.designs import Designs
from ..results.exports import Exports
from ..runs.runs import Runs


@dataclass(frozen=True)
class Shared:
    kind: Shareable
    id: str
    title: str
    owner: str


class Sharing:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._people = context.store.accounts

    def readers(self, kind: Shareable, id_: str) -> list[str]:
        return self._people.readers(kind, self._owned_id(kind, id_))

    def share(self, kind: Shareable, id_: str, readers: Iterable[str]) -> None:
        """Replaces the list of readers. `EVERYONE` means all who may sign in."""
        chosen = {reader if reader == EVERYONE else email_address(reader) for reader in readers} - {self._context.user}
        with self._context.store.transaction():
            self._people.share(kind, self._owned_id(kind, id_), chosen)

    def with_me(self, kind: Shareable, id_: str | None = None) -> list[Shared]:
        return [Shared(kind, *row) for row in self._people.shared_with(self._context.user, kind, id_)]

    def design(self, shared: Shared) -> Design:
        owner = self._as_owner(shared)
        id_ = shared.id if shared.kind == "design" else Runs(owner).find(shared.id).design_id
        return self._context.store.designs.head(id_).design

    def attachment(self, shared: Shared, name: str) -> bytes:
        for item in self.design(shared).attachments:
            if item.name == name and item.original:
                return self._context.store.blobs.get(item.original)
        raise NotFound(f"'{name}' is not attached. Its owner may have removed it.")

    def copy(self, shared: Shared) -> str:
        return Designs(self._context).create(self.design(shared), f"Copied from {shared.owner}", shared.title)

    def html(self, shared: Shared) -> str:
        return Exports(self._as_owner(shared)).html(shared.id)

    def zip(self, shared: Shared) -> bytes:
        return Exports(self._as_owner(shared)).zip(shared.id)

    def _owned_id(self, kind: Shareable, id_: str) -> str:
        return self._context.design(id_).id if kind == "design" else Runs(self._context).find(id_).id

    def _as_owner(self, shared: Shared) -> ActionContext:
        """Returns the owner's context. The share is checked each time, since the owner may have revoked it."""
        for current in self.with_me(shared.kind, shared.id):
            return replace(self._context, user=current.owner)
        raise NotFound("This is no longer shared with you. Ask its owner.")
