"""The rows that a model learns from."""

from dataclasses import dataclass
from typing import Any

from groundswell.analytics.compiled import Floats


@dataclass(frozen=True)
class TrainingSet:
    """Rows of features with their labels.

    Attributes:
        columns: Rows by features, with NaN for an unknown value.
        labels: Each row's outcome.
        weights: How much each row counts, or None if they count equally.
    """

    columns: Floats
    labels: Floats
    weights: Floats | None = None

    def select_rows(self, rows: Any) -> TrainingSet:
        """Return the rows that an index array, mask or slice picks."""
        weights = None if self.weights is None else self.weights[rows]
        return TrainingSet(self.columns[rows], self.labels[rows], weights)

    def select_columns(self, columns: Any) -> TrainingSet:
        """Return the same rows with only the columns that an index array or mask picks."""
        return TrainingSet(self.columns[:, columns], self.labels, self.weights)

    @property
    def has_both_classes(self) -> bool:
        """Whether some labels are 1 and some are 0."""
        return 0 < self.labels.sum() < len(self.labels)
