"""Finding the scope of a change to the loads, by following each rule of the merge that ties one key to another.

A rule that is added to `merge/` needs its counterpart here. A test compares the two on random loads.
"""

from collections.abc import Collection, Iterable

import polars as pl

from groundswell.graph import model, urls
from groundswell.graph.dataset import Dataset
from groundswell.graph.indexed.rows import IndexedRows
from groundswell.graph.indexed.segment import Lookup
from groundswell.graph.merge.stacking import PART
from groundswell.graph.merge.tweets import add_normalised_text
from groundswell.graph.schema import GraphTable, Node
from groundswell.graph.scope import Scope, find_owned, list_ends

Keys = set[str]
_STAND_INS = (model.PLACEHOLDER, model.DERIVED)
_OWNER_TYPES = (model.TWEET, model.USER, model.UPDATE)


def find_scope(rows: IndexedRows, changed: dict[str, Dataset], most_tweets: int) -> Scope | None:
    """Return the scope of adding or dropping some loads, or None if it has too many tweets to be worth it.

    Args:
        rows: The rows of all the loads, before and after the change.
        changed: Those of them that are added or dropped, by name.
        most_tweets: The limit.
    """
    search = _Search(rows, [rows.numbers[name] for name in changed])
    named = {node: _collect(each.named_keys(node) for each in changed.values()) for node in model.NODES}
    owners: dict[Node, Keys] = {node: set() for node in _OWNER_TYPES}
    for dataset in changed.values():
        _add_owners(owners, dataset.tables())
    owners[model.TWEET] |= named[model.DELETED]

    # A handle or an address that may now stand for another id takes along all that was given through it.
    handles = search.find_reassigned_handles(_collect(each.users["id"] for each in changed.values()))
    _add_owners(owners, search.find_referrers(model.USER, handles))
    pages = search.find_reassigned_pages(_collect(each.petitions["id"] for each in changed.values()))
    petitions = search.add_petitions_of_same_pages(set(), pages)
    _add_owners(owners, search.find_referrers(model.PETITION, petitions))
    owners[model.TWEET] |= _collect([search.find(Lookup(model.CONTAINS, "target", urls.page), pages)["source"]])

    named[model.USER] |= handles
    named[model.PETITION] |= petitions
    owners[model.USER] = search.add_aliases(owners[model.USER])
    if not search.add_dependent_tweets(owners[model.TWEET], most_tweets):
        return None
    return search.make_scope(named, owners)


class _Search:
    """The look-ups. `changed_parts` has the numbers of the rows that are added or dropped."""

    def __init__(self, rows: IndexedRows, changed_parts: list[int]) -> None:
        self._rows = rows
        self._is_changed = pl.col(PART).is_in(changed_parts)

    def find(self, lookup: Lookup, keys: Collection[str]) -> pl.DataFrame:
        """Return the rows that have one of some keys."""
        return self._rows.find(lookup, _to_series(keys))

    def find_referrers(self, node: Node, keys: Keys) -> dict[GraphTable, pl.DataFrame]:
        """Return the relationships, of each type, that have one of some nodes at an end."""
        found: dict[GraphTable, pl.DataFrame] = {}
        for rel, end in list_ends(node) if keys else []:
            frame = self.find(Lookup(rel, end), keys)
            found[rel] = found[rel].vstack(frame) if rel in found else frame
        return found

    def find_reassigned_handles(self, users: Keys) -> Keys:
        """Return each `@handle` that only the changed rows give to one of some users."""
        claims: dict[tuple[str, str], bool] = {}
        sightings = self.find(Lookup(model.USER, "id"), users).select("id", "handles", self._is_changed)
        for user, handles, is_changed in sightings.iter_rows():
            for handle in handles or ():
                claims[user, handle] = is_changed and claims.get((user, handle), True)
        return {model.HANDLE + handle for (_, handle), is_new in claims.items() if is_new}

    def find_reassigned_pages(self, petitions: Keys) -> Keys:
        """Return the pages of those of some petitions whose address the changed rows may set or alter."""
        if not petitions:
            return set()
        sightings = self.find(Lookup(model.PETITION, "id"), petitions).drop_nulls("url")
        may_move = (self._is_changed.all() | (pl.col("url").n_unique() > 1)).over("id")
        return _collect(sightings.filter(may_move).select(urls.page(pl.col("url"))))

    def add_petitions_of_same_pages(self, petitions: Keys, pages: Keys) -> Keys:
        """Return some petitions, those on some pages, and all that share a page with one of those."""
        found = set(petitions)
        new = set(petitions)
        while (new or pages) and self._rows.has_any(model.PETITION):
            addresses = self.find(Lookup(model.PETITION, "id"), new)
            pages = pages | _collect(addresses.select(urls.page(pl.col("url"))))
            new = _collect([self.find(Lookup(model.PETITION, "url", urls.page), pages)["id"]]) - found
            found |= new
            pages = set()
        return found

    def add_aliases(self, users: Keys) -> Keys:
        """Return some users with each handle that they have used, and with each other user of such a handle."""
        found = set(users)
        new = set(users)
        while new:
            used = self.find(Lookup(model.USER, "id"), new)["handles"].explode().drop_nulls()
            handles = {model.HANDLE + handle for handle in used}
            new = (handles | _collect([self._find_handle_owners(new | handles)["id"]])) - found
            found |= new
            new -= handles
        return found

    def add_dependent_tweets(self, tweets: Keys, limit: int) -> bool:
        """Add the tweets whose merge depends on that of some, or on which theirs does. Give up past a limit."""
        has_deletions = self._rows.has_any(model.DELETED)
        new = set(tweets)
        while new and len(tweets) <= limit:
            parents = _collect(self.find(Lookup(rel, "source"), new)["target"] for rel in model.RESPONSES.values())
            # A stand-in may give way to another tweet. A deleted tweet goes, and takes its retweets along.
            unstable = {tweet for tweet in new | parents if tweet.startswith(_STAND_INS)}
            if has_deletions:
                unstable |= _collect([self.find(Lookup(model.DELETED, "id"), new)["id"]])
                unstable |= _collect([self.find(Lookup(model.RETWEETS, "source"), new | parents)["source"]])
            responses = [self.find(Lookup(rel, "target"), unstable & new) for rel in model.RESPONSES.values()]
            new = (unstable | _collect(each["source"] for each in responses) | self._find_twins(new)) - tweets
            tweets |= new
        return not new

    def make_scope(self, named: dict[Node, Keys], owners: dict[Node, Keys]) -> Scope:
        """Return the scope with some owners, some named nodes, and the nodes that are needed to merge those."""
        owner_keys = {node: _to_series(keys) for node, keys in owners.items()}
        nodes = {node: named[node] | owners.get(node, set()) for node in model.NODES}
        for rel in model.RELATIONSHIPS:
            owned = find_owned(self._rows, rel, owner_keys)
            for end, node in rel.ends.items():
                nodes[node].update(owned[end].to_list())
        nodes[model.USER] = self.add_aliases(nodes[model.USER])
        nodes[model.DELETED] = nodes[model.TWEET]
        if self._rows.has_any(model.PETITION):
            linked_pages = _collect(pl.select(urls.page(pl.lit(_to_series(nodes[model.LINK])))))
            nodes[model.PETITION] = self.add_petitions_of_same_pages(nodes[model.PETITION], linked_pages)
        return Scope({node: _to_series(keys) for node, keys in nodes.items()}, owner_keys)

    def _find_handle_owners(self, users: Keys) -> pl.DataFrame:
        """Return the rows of the users who have used a handle that is among some users' keys."""
        handles = {user.removeprefix(model.HANDLE) for user in users if user.startswith(model.HANDLE)}
        return self.find(Lookup(model.USER, "handles"), handles)

    def _find_twins(self, tweets: Keys) -> Keys:
        """Return the tweets that may be the same as one of some: by author, and by time or the start of the text."""
        authors = self.add_aliases(_collect([self.find(Lookup(model.POSTS, "target"), tweets)["source"]]))
        posts = self.find(Lookup(model.POSTS, "source"), authors).select(author="source", id="target")
        is_stand_in = pl.any_horizontal(pl.col("id").str.starts_with(prefix) for prefix in _STAND_INS)
        if posts.filter(is_stand_in).is_empty():
            return set()
        owners = self._find_handle_owners(authors).select(person="id", author="handles").explode("author")
        by_owner = posts.join(owners.with_columns(author=model.HANDLE + pl.col("author")).unique(), on="author")
        posts = pl.concat([posts.select("id", person="author"), by_owner.select("id", "person")]).unique()
        posts = posts.filter(is_stand_in.any().over("person"))
        sightings = self._rows.find(Lookup(model.TWEET, "id"), posts["id"].unique()).select("id", "text", "created_at")
        candidates = add_normalised_text(sightings).join(posts, on="id")
        is_given = pl.col("id").is_in(_to_series(tweets).implode())
        twins = set()
        for trait, prefix in (("created_at", model.DERIVED), ("prefix", model.PLACEHOLDER)):
            is_in_doubt = (is_given.any() & pl.col("id").str.starts_with(prefix).any()).over("person", trait)
            twins |= _collect([candidates.drop_nulls(trait).filter(is_in_doubt)["id"]])
        return twins


def _add_owners(owners: dict[Node, Keys], tables: dict[GraphTable, pl.DataFrame]) -> None:
    """Add the nodes that some rows go with. A user's own row needs none of their relationships."""
    for table, frame in tables.items():
        if table in (model.TWEET, model.UPDATE):
            owners[table].update(frame["id"].to_list())
    for rel, end in model.OWNING_END.items():
        if rel in tables:
            owners[rel.ends[end]].update(tables[rel][end].to_list())
            if rel.source is rel.target is model.USER:
                owners[model.USER].update(tables[rel]["target"].to_list())


def _collect(columns: Iterable[pl.Series]) -> Keys:
    return {key for column in columns for key in column.to_list() if key is not None}


def _to_series(keys: Collection[str]) -> pl.Series:
    return pl.Series(values=list(keys), dtype=pl.String)
