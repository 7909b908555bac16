"""How a JSON format is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from groundswell.loaders.sink import Sink


class Record(msgspec.Struct, gc=False):
    """The base of the shapes that formats decode.

    A shape's fields have the platform's own names. Fields that it doesn't name are skipped unparsed.
    """


@dataclass(frozen=True)
class Format:
    """One kind of JSON record, and how to read it.

    Attributes:
        name: What the load summary calls the format. A platform's kinds of record share one name.
        matches: Returns a true value if a parsed JSON object is of this kind.
        shape: The type that a matching record is decoded into.
        read: Adds the rows of a decoded record to a sink.
        fast_shape: A stricter shape that no other format's record fits. A record that fits it needs no `matches`,
            so it is parsed only once.
    """

    name: str
    matches: Callable[[dict[str, Any]], object]
    shape: type
    read: Callable[[Any, Sink], object]
    fast_shape: type | None = None

    @cached_property
    def decoder(self) -> msgspec.json.Decoder[Any]:
        """The decoder of `shape`."""
        return msgspec.json.Decoder(self.shape)

    @cached_property
    def fast_decoder(self) -> msgspec.json.Decoder[Any] | None:
        """The decoder of `fast_shape`, if the format has one."""
        return msgspec.json.Decoder(self.fast_shape) if self.fast_shape else None


def as_list(value: list[Any] | Any) -> list[Any]:
    """Return the value if it is a list, and otherwise an empty list. R writes an empty list as `{}`."""
    return value if type(value) is list else []
