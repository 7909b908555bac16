"""Recognising a header: which kind of table it starts, and which column holds which field."""

from dataclasses import dataclass

from groundswell.loaders.options import LoadOptions
from groundswell.loaders.tables.aliases import ALIASES, normalise_column_name
from groundswell.loaders.tables.kinds import HeaderClues, has_required_fields, infer_kind

_NORMALISED_ALIASES = {
    kind: {field: [normalise_column_name(name) for name in names] for field, names in fields.items()}
    for kind, fields in ALIASES.items()
}
# Columns that only one collector writes.
_COLLECTOR_BY_COLUMN = {
    "twarcretrievedat": "twarc-csv",
    "referencedtweetsretweetedid": "twarc-csv",
    "mentionsuserid": "rtweet",
    "userrtid": "twint",
    "collectedvia": "twitwi",
    "entitiesstr": "TAGS",
    "fromuserrealname": "DMI-TCAT",
    "authorfullname": "4CAT",
}
# A column with one of these names says nothing, by itself, about the kind of table.
_VAGUE_NAMES = {"content", "body", "message", "post", "target", "supporters", "threshold", "account", "author", "user"}


@dataclass(frozen=True)
class ColumnMapping:
    """What a table's rows are, and where its fields are.

    Attributes:
        kind: A key of `ALIASES`, such as "tweets" or "edges".
        positions: The position in the header of each field that the table has.
        collector: The program that wrote the table, if its columns show that.
    """

    kind: str
    positions: dict[str, int]
    collector: str | None = None

    @property
    def keeps_extra_columns(self) -> bool:
        """Whether the columns that hold none of our fields are loaded too."""
        return self.kind in ("users", "petitions")


def recognise_columns(
    header: list[str], file_name: str, options: LoadOptions, kind: str | None = None
) -> ColumnMapping | None:
    """Work out what a header means.

    Args:
        header: The columns' names, as the file writes them.
        file_name: The name of the file or sheet, which may hint at the kind of table.
        options: The user's `--map` and `--as`.
        kind: The kind of table to look for. By default it is that of `--as`, or else it is inferred.

    Returns:
        The mapping, or None if the header lacks the fields that its kind of table needs, or is of no known kind.
    """
    names = [normalise_column_name(name) for name in header]
    kind = kind or options.kind
    if kind in ("follows", "interactions"):
        kind = "edges"
    kind = kind or infer_kind(_gather_clues(header, names, file_name, options))
    if kind is None:
        return None
    positions = _match_fields(kind, header, names, options)
    if not has_required_fields(kind, set(positions)):
        return None
    collector = next((_COLLECTOR_BY_COLUMN[name] for name in names if name in _COLLECTOR_BY_COLUMN), None)
    return ColumnMapping(kind, positions, collector)


def find_mapped_field(kind: str, name: str) -> str | None:
    """Find the field that `--map NAME=column` sets.

    Args:
        kind: The kind of table.
        name: The field's own name, or any of its aliases.

    Returns:
        The field, or None if this kind of table has no such field.

    Example:
        >>> find_mapped_field("tweets", "author")
        'screen_name'
    """
    if name in _NORMALISED_ALIASES[kind]:
        return name
    alias = normalise_column_name(name)
    return next((field for field, aliases in _NORMALISED_ALIASES[kind].items() if alias in aliases), None)


def is_mappable(name: str) -> bool:
    """Tell whether `--map NAME=column` sets a field of any kind of table."""
    return any(find_mapped_field(kind, name) for kind in _NORMALISED_ALIASES)


def _gather_clues(header: list[str], names: list[str], file_name: str, options: LoadOptions) -> HeaderClues:
    fields = {}
    clear_fields = {}
    for kind in _NORMALISED_ALIASES:
        positions = _match_fields(kind, header, names, options)
        fields[kind] = set(positions)
        clear_fields[kind] = {
            field
            for field, position in positions.items()
            if names[position] not in _VAGUE_NAMES or field in options.map
        }
    return HeaderClues(fields, clear_fields, set(names), file_name.lower())


def _match_fields(kind: str, header: list[str], names: list[str], options: LoadOptions) -> dict[str, int]:
    """Give each field the column that `--map` names, or else the first of its aliases that no other field has taken."""
    first_position: dict[str, int] = {}
    for position, name in enumerate(names):
        first_position.setdefault(name, position)

    positions: dict[str, int] = {}
    ignored_fields = set()
    for name, column in options.map.items():
        field = find_mapped_field(kind, name)
        if field is None:
            continue
        if not column:
            ignored_fields.add(field)
        elif column in header:
            positions[field] = header.index(column)
        elif normalise_column_name(column) in first_position:
            positions[field] = first_position[normalise_column_name(column)]

    for field, aliases in _NORMALISED_ALIASES[kind].items():
        if field in positions or field in ignored_fields:
            continue
        for alias in aliases:
            if alias in first_position and first_position[alias] not in positions.values():
                positions[field] = first_position[alias]
                break
    return positions
