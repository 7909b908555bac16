"""What a verb returns."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Outcome(Mapping[str, "pd.DataFrame"]):
    """Tables by name, as pandas frames: `outcome["users"]` or `outcome.users`. `summary` is what `--json` prints."""

    def __init__(self, summary: dict[str, Any], tables: "dict[str, pl.DataFrame] | None" = None) -> None:
        self.summary = summary
        self.polars = tables or {}
        self._converted: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self._converted:
            self._converted[name] = to_pandas(self.polars[name])
        return self._converted[name]

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name not in vars(self).get("polars", ()):
            raise AttributeError(f"There is no table {name}; there are {', '.join(vars(self).get('polars', ()))}.")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.polars)

    def __len__(self) -> int:
        return len(self.polars)

    @property
    def findings(self) -> list[str]:
        """What the analyses found, in sentences."""
        return [line for each in self.summary.values() if isinstance(each, dict) for line in each.get("says", ())]

    def __repr__(self) -> str:
        tables = ", ".join(f"{name} ({frame.height:,} rows)" for name, frame in self.polars.items())
        written = ", ".join(self.summary.get("written", ()))
        lines = [*self.findings, tables and f"Tables: {tables}", written and f"In {self.summary['out']}: {written}"]
        return "\n".join(filter(None, lines)) or f"<Outcome with {', '.join(self.summary)} in its summary>"


def to_pandas(frame: "pl.DataFrame") -> "pd.DataFrame":
    """With nullable integers and flags, so that a blank doesn't turn a column into floats or objects."""
    import pandas as pd
    import pyarrow as pa

    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    return frame.to_arrow().to_pandas(types_mapper=nullable.get)
