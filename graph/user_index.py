"""Finding a user from what a person types: an id, or a present or former handle."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import polars as pl

# The start of the id of a user who is known only by handle.
HANDLE = "@"
# A user's id, present handle, and every handle that they have used.
UserRow = tuple[str, str | None, Iterable[str] | None]


def normalise_handle(name: str) -> str:
    """Return a handle as it is stored: lower-cased, and without its `@`."""
    return name.strip().removeprefix(HANDLE).lower()


def list_handles(users: pl.DataFrame) -> pl.DataFrame:
    """Return each `id` with each `handle` that it has used. Users who are known only by handle are left out."""
    accounts = users.filter(~users["id"].str.starts_with(HANDLE))
    present = accounts.select("id", "handle")
    former = accounts.select("id", handle="handles").explode("handle")
    return present.vstack(former).drop_nulls().unique()


@dataclass(frozen=True)
class UserIndex:
    """The known ids, and the id that each handle stands for."""

    ids: Collection[str]
    id_by_handle: dict[str, str]

    @classmethod
    def from_rows(cls, rows: Iterable[UserRow]) -> Self:
        """Index users.

        A handle stands for the account that has it now, or else for the account that used to have it.
        If several accounts have an equal claim, it stands for none of them.

        Args:
            rows: Each user's id, present handle and former handles, with the handles in lower case.
        """
        ids = set()
        holders = defaultdict(list)
        former_holders = defaultdict(list)
        known_only_by_handle = defaultdict(list)
        for user, handle, handles in rows:
            ids.add(user)
            if user.startswith(HANDLE):
                known_only_by_handle[normalise_handle(user)].append(user)
                continue
            if handle:
                holders[handle].append(user)
            for former in handles or ():
                former_holders[former].append(user)
        strongest_claims = known_only_by_handle | former_holders | holders
        return cls(ids, {handle: users[0] for handle, users in strongest_claims.items() if len(users) == 1})

    @classmethod
    def from_table(cls, users: pl.DataFrame) -> Self:
        """Index a table of users that has the columns `id`, `handle` and `handles`."""
        return cls.from_rows(users.select("id", "handle", "handles").iter_rows())

    def find(self, name: str | None) -> str | None:
        """Return the id of the user whom an id or handle names, or None if it names nobody, or several."""
        if name is None:
            return None
        if name in self.ids and not name.startswith(HANDLE):
            return name
        return self.id_by_handle.get(normalise_handle(name), name if name in self.ids else None)
