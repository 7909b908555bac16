"""What a user can settle that a file leaves open."""

import re
from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from groundswell.graph.errors import UsageError
from groundswell.graph.options import Options, option, parse_pairs

OFFSET = r"^(?:UTC|GMT)?\s*([+-])(\d{1,2}):?(\d{2})?$"


def _zone(name: str) -> str:
    if not re.match(OFFSET, name):
        try:
            ZoneInfo(name)
        except KeyError, ValueError, OSError:
            raise UsageError("takes a zone such as Europe/Paris or +02:00") from None
    return name


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise UsageError("takes an encoding such as utf-8, utf-16 or cp1252") from None
    return name


@dataclass(frozen=True)
class LoadOptions(Options):
    """How files are read."""

    title = "Reading files"

    map: dict[str, str] = option(
        {}, "field=column: where a table keeps a field. field= ignores the field.", parse=parse_pairs
    )
    kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = option(
        None, "What a table's rows are.", flag="--as"
    )
    timezone: str | None = option(
        None, "The zone of times that name none, such as Europe/Paris. Default: UTC.", parse=_zone
    )
    date_order: Literal["dmy", "mdy"] | None = option(None, "How to read 01/02/2024: day or month first.")
    decimal: Literal[".", ","] | None = option(None, "The decimal mark in weights like 1,234.")
    encoding: str = option("utf-8-sig", "The files' text encoding, such as cp1252 or utf-16.", parse=_encoding)
    namespace: str | None = option(None, "A prefix that keeps a table's ids apart from those of other files.")
    undirected: bool = option(False, "Count each row of an edge list both ways.")
    strict: bool = option(False, "Stop at the first record that can't be read.")
    reload: bool = option(False, "Load files again even if they were loaded before, and bring back what you deleted.")
    replace: bool = option(False, "Take back the earlier loads of these files and folders.")

    def meaning(self) -> str:
        """The options that change what a file says, as stable text."""
        unchanged = vars(LoadOptions(strict=self.strict, reload=self.reload, replace=self.replace))
        chosen = {name: value for name, value in vars(self).items() if value != unchanged[name]}
        return repr(sorted((name, sorted(value.items()) if name == "map" else value) for name, value in chosen.items()))
