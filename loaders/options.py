"""What a user can settle that a file leaves open."""

import codecs
import re
from dataclasses import dataclass, field
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from groundswell.graph.errors import UsageError

Kind = Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"]
DateOrder = Literal["dmy", "mdy"]
OFFSET = r"^(?:UTC|GMT)?\s*([+-])(\d{1,2}):?(\d{2})?$"


@dataclass(frozen=True)
class LoadOptions:
    map: dict[str, str] = field(
        default_factory=dict, metadata={"help": "field=column: where a table keeps a field. field= ignores the field."}
    )
    kind: Kind | None = field(default=None, metadata={"help": "What a table's rows are.", "flag": "--as"})
    timezone: str | None = field(
        default=None, metadata={"help": "The zone of times that name none, such as Europe/Paris. Default: UTC."}
    )
    date_order: DateOrder | None = field(default=None, metadata={"help": "How to read 01/02/2024: day or month first."})
    decimal: Literal[".", ","] | None = field(default=None, metadata={"help": "The decimal mark in weights like 1,234."})
    encoding: str = field(default="utf-8-sig", metadata={"help": "The files' text encoding, such as cp1252 or utf-16."})
    namespace: str | None = field(
        default=None, metadata={"help": "A prefix that keeps the ids of an edge list or of petitions apart from others'."}
    )
    undirected: bool = field(default=False, metadata={"help": "Count each row of an edge list both ways."})
    strict: bool = field(default=False, metadata={"help": "Stop at the first record that can't be read."})
    reload: bool = field(default=False, metadata={"help": "Load files again even if they were loaded before."})

    def __post_init__(self) -> None:
        if self.kind not in (None, *get_args(Kind)):
            raise UsageError(f"--as takes one of {', '.join(get_args(Kind))}, not {self.kind!r}.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise UsageError(f"--date-order takes dmy or mdy, not {self.date_order!r}.")
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise UsageError(f"--encoding {self.encoding} is not an encoding. Try utf-8, utf-16 or cp1252.") from None
        if self.timezone and not re.match(OFFSET, self.timezone):
            try:
                ZoneInfo(self.timezone)
            except (KeyError, ValueError, OSError):
                raise UsageError(f"--timezone {self.timezone} is not a zone. Try Europe/Paris or +02:00.") from None

    def meaning(self) -> str:
        """The options that change what a file says, as stable text."""
        default = LoadOptions()
        chosen = {name: value for name, value in vars(self).items() if value != getattr(default, name)}
        return repr(sorted((name, sorted(value.items()) if name == "map" else value) for name, value in chosen.items() if name not in ("strict", "reload")))
