"""The tables and charts that show how well a model did."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from groundswell.analytics.learning.scores import CalibrationCurve
from groundswell.report import charts
from groundswell.report.parts import Chart, TableBlock
from groundswell.report.phrases import spell_key

_HEADINGS = {
    "auc": "AUC",
    "brier": "Brier score",
    "lift": "Lift in the top tenth",
    "f1": "F1",
    "macro_f1": "Macro F1",
    "mcnemar_p": "McNemar's p",
}
MEASURES = ("auc", "average_precision", "brier", "lift")


def tabulate_scores(
    title: str, models: Mapping[Any, Mapping[str, Any]], names: Mapping[Any, str], measures: Sequence[str] = MEASURES
) -> TableBlock:
    """Return a row for each model, with each measure and its 95% interval.

    Args:
        title: The table's title.
        models: Each model's scores, by its key.
        names: The words for the keys. A key that isn't here is spelled out.
        measures: The scores to show.
    """
    rows = [
        {"model": names.get(key, spell_key(key))} | {measure: scores[measure] for measure in measures}
        for key, scores in models.items()
    ]
    return tabulate_rows(title, rows)


def tabulate_rows(title: str, rows: Sequence[Mapping[str, Any]]) -> TableBlock:
    """Return a table of rows from a summary, with words for their keys and each estimate beside its interval."""
    shown = [
        {_HEADINGS.get(key, spell_key(key).capitalize()): _format_value(value) for key, value in row.items()}
        for row in rows
    ]
    return TableBlock(title, pl.DataFrame(shown, strict=False, infer_schema_length=None))


def draw_calibration(curve: CalibrationCurve) -> Chart:
    """Return the chart of how often things happened against how often they were predicted to."""
    series = {"the model": (curve["predicted"], curve["observed"]), "perfect": ([0, 1], [0, 1])}
    title = "Calibration: did things happen as often as predicted?"
    return charts.draw_lines(title, series, charts.make_share_axis("predicted"), charts.make_share_axis("happened"))


def draw_weights(title: str, labels: Sequence[str], weights: Sequence[float]) -> Chart:
    """Return bars for the sizes of a regression's weights, coloured by their signs."""
    colours = [charts.POSITIVE if weight > 0 else charts.NEGATIVE for weight in weights]
    unit = "log odds per standard deviation"
    return charts.draw_bars(title, labels, map(abs, weights), unit, colours=colours, style=".2f")


def _format_value(value: Any) -> Any:
    if isinstance(value, dict):
        return f"{value['value']:.3f} ({value['low']:.3f}–{value['high']:.3f})"
    return spell_key(value) if isinstance(value, str) else value
