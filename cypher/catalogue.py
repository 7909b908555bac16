"""The named queries, read from the `.cypher` files beside this module.

A file's first line is its purpose. A parameter is written `/*$name*/default`, so the file runs as it is in Neo4j
Browser, and its type is its default's.
"""

import ast
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_PARAMETER = re.compile(r"/\*\$(\w+)\*/('[^']*'|-?[\d.]*\d)")
_TYPE_NAMES = {int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class NamedQuery:
    """A query's name, and the text of its file."""

    name: str
    text: str

    @property
    def purpose(self) -> str:
        """What it is for."""
        return self.text.partition("\n")[0].removeprefix("//").strip()

    @property
    def defaults(self) -> dict[str, Any]:
        """Each parameter's default."""
        return {name: ast.literal_eval(default) for name, default in _PARAMETER.findall(self.text)}

    @property
    def cypher(self) -> str:
        """The query with parameters in place of the defaults."""
        return _PARAMETER.sub(r"$\1", self.text)

    def bind(self, given: dict[str, Any]) -> dict[str, Any]:
        """Every parameter's value, in its type. Raises `ValueError` for a name or value that doesn't fit."""
        values = self.defaults
        for name, value in given.items():
            if name not in values:
                raise ValueError(f"{self.name} has no parameter {name}. It has {', '.join(values) or 'none'}.")
            kind = type(values[name])
            try:
                values[name] = kind(str(value))
                if kind is int and abs(values[name]) >= 2**63:
                    raise ValueError
            except ValueError:
                raise ValueError(f"{self.name}'s {name} takes {_TYPE_NAMES[kind]}, not {value!r}.") from None
        return values


@cache
def read_named_queries() -> dict[str, NamedQuery]:
    """Return the queries by name."""
    files = sorted(Path(__file__).parent.glob("*.cypher"))
    return {file.stem: NamedQuery(file.stem, file.read_text(encoding="utf-8")) for file in files}


def list_queries() -> list[dict[str, Any]]:
    """Return each query's `name`, `purpose` and `parameters`."""
    return [
        {"name": query.name, "purpose": query.purpose, "parameters": query.defaults}
        for query in read_named_queries().values()
    ]


def find_named_query(name: str) -> NamedQuery | None:
    """Return the query with this name, in which `-` may stand for `_`."""
    return read_named_queries().get(name.strip().replace("-", "_"))
