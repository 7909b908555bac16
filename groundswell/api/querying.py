"""Running Cypher: a named query, a file or free text."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from groundswell.api.session import Session
from groundswell.cypher.catalogue import named_queries
from groundswell.graph.errors import InputError, UsageError
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.neo.answers import Answer, ask
from groundswell.graph.neo.plans import require_only_reads
from groundswell.graph.neo.search import TEXT_INDEX, ensure_text_index
from groundswell.graph.options import parse_pairs


def query(
    session: Session,
    text: str | Path,
    parameters: dict[str, Any],
    *,
    write: bool,
    timeout: float | None,
    most_rows: int | None = None,
    trusted: bool = True,
) -> Answer:
    """Text that isn't `trusted` names no file of ours, and may only read the graph."""
    cypher, parameters = resolve(text, parameters, files=trusted)
    session.finish_forgetting()
    connection = session.database.connect()
    if not trusted:
        require_only_reads(connection, cypher, parameters)
    elif TEXT_INDEX in cypher:
        ensure_text_index(connection)
    return ask(connection, cypher, parameters, write=write, timeout=timeout, most_rows=most_rows)


def resolve(text: str | Path, parameters: dict[str, Any], *, files: bool = True) -> tuple[str, dict[str, Any]]:
    given = str(text).strip()
    if named := named_queries().get(given.replace("-", "_")):
        try:
            bound = named.bind(parameters)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if tag := bound.get("hashtag"):
            bound["hashtag"] = fold_hashtag(tag) or tag
        return named.cypher, bound
    if files and (
        isinstance(text, Path) or (given.endswith((".cypher", ".cql", ".cyp", ".txt")) and "\n" not in given)
    ):
        try:
            return Path(given).read_text(encoding="utf-8-sig"), parameters
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"{given} can't be read as UTF-8 text: {getattr(error, 'strerror', 'it is in another encoding')}."
            ) from error
    if given.replace("-", "_").isidentifier() or not given:
        raise UsageError(f"There is no query named {given!r}. `groundswell queries` lists them.")
    return given, parameters


def typed_parameters(text: str, given: list[str]) -> dict[str, Any]:
    """Values typed on a command line.

    For free Cypher, JSON is read as JSON; digits that stand beside an id stay text.
    """
    try:
        values: dict[str, Any] = parse_pairs(given)
    except UsageError:
        raise UsageError("--param takes name=value.") from None
    if text.strip().replace("-", "_") in named_queries():
        return values
    cypher = resolve(text, {})[0]
    for name, value in values.items():
        is_id = value.isdigit() and (
            len(value) > 18 or re.search(rf"(\.id\s*=|\bid\s*:)\s*\${re.escape(name)}\b", cypher)
        )
        if not is_id or re.search(rf":(Community|Event|Segment|Issue)\s*\{{\s*id\s*:\s*\${re.escape(name)}\b", cypher):
            with suppress(ValueError):
                values[name] = json.loads(value)
    return values
