"""Running Cypher: a named query, a file or free text."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from groundswell.api.freshness import Notice, find_analyses_read, list_notices, read_data_version
from groundswell.api.recovery import recover
from groundswell.api.session import Session
from groundswell.cypher.catalogue import find_named_query
from groundswell.graph.errors import InputError, UsageError
from groundswell.graph.hashtags import fold_hashtag
from groundswell.graph.neo.answers import Answer, run_query
from groundswell.graph.neo.plans import require_only_reads
from groundswell.graph.neo.result_records import read_records
from groundswell.graph.neo.search import TEXT_INDEX, ensure_text_index, find_user
from groundswell.graph.options import parse_pairs

_FILE_SUFFIXES = (".cypher", ".cql", ".cyp", ".txt")
# The parameters of named queries that take an id or a handle.
_USER_PARAMETERS = ("user", "source", "target")
# More digits than this don't fit Neo4j's integers.
_LONGEST_INTEGER = 18


def query(
    session: Session, text: str | Path, parameters: dict[str, Any], *, write: bool, timeout: float | None
) -> tuple[Answer, list[Notice]]:
    """Run the user's own query.

    Args:
        session: The workspace and the database.
        text: A query's name, a file or Cypher.
        parameters: Its parameters.
        write: Whether it may change the graph.
        timeout: The seconds after which it is stopped.

    Returns:
        The answer, and a notice for each stored result that it read and that is out of date or of a window.
    """
    cypher, parameters = _prepare(session, text, parameters, allow_files=True)
    connection = session.database.connect()
    if TEXT_INDEX in cypher:
        ensure_text_index(connection)
    if write:
        with session.workspace.exclusive():
            # The command that held the workspace until now may have been killed.
            recover(session)
            connection = session.database.connect()
            return run_query(connection, cypher, parameters, write=True, timeout=timeout), []
    answer = run_query(connection, cypher, parameters, write=False, timeout=timeout)
    names = find_analyses_read(cypher, answer.list_graph_names())
    records = read_records(connection) if names else {}
    if not records.keys() & set(names):
        return answer, []
    notices = list_notices(records, read_data_version(session))
    return answer, [notices[name] for name in names if name in notices]


def query_untrusted(
    session: Session, text: str, parameters: dict[str, Any], *, timeout: float, most_rows: int
) -> tuple[Answer, list[str]]:
    """Run a query that came over HTTP. It can name no file, and may only read the graph.

    Returns:
        The answer, and the names of the analyses whose results it read.
    """
    cypher, parameters = _prepare(session, text, parameters, allow_files=False)
    connection = session.database.connect()
    require_only_reads(connection, cypher, parameters)
    answer = run_query(connection, cypher, parameters, write=False, timeout=timeout, most_rows=most_rows)
    return answer, find_analyses_read(cypher, answer.list_graph_names())


def parse_parameters(text: str, given: list[str]) -> dict[str, Any]:
    """Read the `name=value` texts of a command line.

    For free Cypher, JSON is read as JSON, but digits that stand beside an id stay text.
    """
    try:
        values: dict[str, Any] = parse_pairs(given)
    except UsageError:
        raise UsageError("--param takes name=value.") from None
    if find_named_query(text):
        return values
    cypher = _read_cypher(text, allow_files=True)
    for name, value in values.items():
        if not _is_text_id(cypher, name, value):
            with suppress(ValueError):
                values[name] = json.loads(value)
    return values


def _prepare(
    session: Session, text: str | Path, parameters: dict[str, Any], *, allow_files: bool
) -> tuple[str, dict[str, Any]]:
    """Return the Cypher and its parameters, once the graph is fit to be read."""
    named = find_named_query(str(text))
    if named is None:
        cypher = _read_cypher(text, allow_files=allow_files)
        recover(session)
        return cypher, parameters
    try:
        values = named.bind(parameters)
    except ValueError as error:
        raise UsageError(str(error)) from None
    recover(session)
    if hashtag := values.get("hashtag"):
        values["hashtag"] = fold_hashtag(hashtag) or hashtag
    for parameter in _USER_PARAMETERS:
        if name := values.get(parameter):
            values[parameter] = find_user(session.database.connect(), name) or name
    return named.cypher, values


def _read_cypher(text: str | Path, *, allow_files: bool) -> str:
    given = str(text).strip()
    is_file = isinstance(text, Path) or (given.endswith(_FILE_SUFFIXES) and "\n" not in given)
    if allow_files and is_file:
        try:
            return Path(given).read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", "it is in another encoding")
            raise InputError(f"{given} can't be read as UTF-8 text: {reason}.") from error
    if not given or given.replace("-", "_").isidentifier():
        raise UsageError(f"There is no query named {given!r}. `groundswell queries` lists them.")
    return given


def _is_text_id(cypher: str, name: str, value: str) -> bool:
    parameter = rf"\${re.escape(name)}\b"
    if not value.isdigit() or re.search(rf":(Community|Event|Segment|Issue)\s*\{{\s*id\s*:\s*{parameter}", cypher):
        return False
    return len(value) > _LONGEST_INTEGER or bool(re.search(rf"(\.id\s*=|\bid\s*:)\s*{parameter}", cypher))
