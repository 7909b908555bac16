"""What a command returns in Python."""

import html
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

lazy import pandas as pd
lazy import pyarrow as pa

if TYPE_CHECKING:
    import polars as pl

_ROWS_SHOWN = 5
_COLUMNS_SHOWN = 12


class Outcome(Mapping[str, "pd.DataFrame"]):
    """Tables by name, as pandas frames: `outcome["users"]` or `outcome.users`.

    Attributes:
        summary: What `--json` prints.
        polars: The same tables as polars frames.
    """

    def __init__(self, summary: dict[str, Any], tables: dict[str, pl.DataFrame] | None = None) -> None:
        self.summary = summary
        self.polars = tables or {}
        self._converted: dict[str, pd.DataFrame] = {}

    @property
    def findings(self) -> list[str]:
        """What the analyses found, in sentences."""
        summaries = [each for each in self.summary.values() if isinstance(each, dict)]
        return [sentence for summary in summaries for sentence in summary.get("says", ())]

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._converted:
            self._converted[name] = _to_pandas(self.polars[name])
        return self._converted[name]

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables = vars(self).get("polars", ())
        if name not in tables:
            raise AttributeError(f"There is no table {name}; there are {', '.join(tables)}.")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.polars)

    def __len__(self) -> int:
        return len(self.polars)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.polars]

    def __repr__(self) -> str:
        lines = self._describe()
        if self.polars:
            lines.append(
                "Tables: " + ", ".join(f"{name} ({frame.height:,} rows)" for name, frame in self.polars.items())
            )
        return "\n".join(lines) or f"<Outcome with {', '.join(self.summary)} in its summary>"

    def _repr_html_(self) -> str:
        """Show the findings in a notebook, and the top of each table, which opens on a click."""
        if not self.polars:
            return f"<pre>{html.escape(repr(self))}</pre>"
        parts = [f"<p>{html.escape(line)}</p>" for line in self._describe()]
        for place, (name, frame) in enumerate(self.polars.items()):
            top = _to_pandas(frame.head(_ROWS_SHOWN)).to_html(index=False, max_cols=_COLUMNS_SHOWN, border=0)
            heading = f"<code>{name}</code>: {frame.height:,} rows, {frame.width} columns"
            opening_tag = "<details open>" if place == 0 else "<details>"
            parts.append(f"{opening_tag}<summary>{heading}</summary>{top}</details>")
        return "\n".join(parts)

    def _describe(self) -> list[str]:
        lines = self.findings
        if written := self.summary.get("written"):
            lines.append(f"In {self.summary['out']}: {', '.join(written)}")
        return lines


def _to_pandas(frame: pl.DataFrame) -> pd.DataFrame:
    """Convert with nullable integers and flags, so that a blank doesn't turn a column into floats or objects."""
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return frame.to_arrow().to_pandas(types_mapper=nullable.get)
