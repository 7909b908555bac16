"""Options, declared once as dataclass fields. The Python API, the command line and the docs all follow from them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from groundswell.graph.errors import UsageError


def option(
    default: Any,
    help: str,
    *,
    flag: str | None = None,
    parse: Callable[[Any], Any] | None = None,
    least: float | None = None,
    most: float | None = None,
) -> Any:
    """A field. `parse` turns what the user typed into its value, or raises a `UsageError` that says what it takes."""
    metadata = {"help": help, "flag": flag, "parse": parse, "least": least, "most": most}
    return (
        field(default_factory=dict, metadata=metadata) if default == {} else field(default=default, metadata=metadata)
    )


def parse_pairs(value: Mapping[str, object] | Iterable[str]) -> dict[str, object]:
    """A mapping, from one or from `name=value` texts."""
    if isinstance(value, Mapping):
        return dict(value)
    parts = [text.partition("=") for text in ([value] if isinstance(value, str) else value)]
    if not all(name.strip() and equals for name, equals, _ in parts):
        raise UsageError("takes name=value")
    return {name.strip(): text for name, _, text in parts}


def parse_path(value: str | Path) -> Path:
    return Path(value).expanduser()


def parse_table(value: Any) -> Any:
    """A file, or from Python a data frame."""
    return parse_path(value) if isinstance(value, str | Path) else value


def flag_of(declared: Field[Any]) -> str:
    return declared.metadata["flag"] or "--" + declared.name.replace("_", "-")


def value_type(declared: Field[Any]) -> Any:
    """The field's type without its `| None`."""
    is_union = get_origin(declared.type) in (Union, UnionType)
    return next(each for each in get_args(declared.type) if each is not NoneType) if is_union else declared.type


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for declared in fields(self):
            if (value := getattr(self, declared.name)) is not None:
                try:
                    object.__setattr__(self, declared.name, _parsed(declared, value))
                except UsageError as error:
                    raise UsageError(f"{flag_of(declared)} {error}, not {str(value)[:60]!r}.") from None
        self.check()

    def check(self) -> None:
        """Refuse a combination of options that makes no sense."""


def _parsed(declared: Field[Any], value: Any) -> Any:
    parse, least, most = (declared.metadata[name] for name in ("parse", "least", "most"))
    kind = value_type(declared)
    if parse:
        return parse(value)
    if get_origin(kind) is Literal and value not in get_args(kind):
        raise UsageError(f"takes one of {', '.join(get_args(kind))}")
    if kind in (int, float):
        number = hasattr(value, "__index__" if kind is int else "__float__")
        if not number or (least is not None and not value >= least) or (most is not None and not value <= most):
            bounds = "".join(
                f" {word} {bound:g}" for word, bound in (("from", least), ("to", most)) if bound is not None
            )
            raise UsageError(f"takes a {'whole ' * (kind is int)}number{bounds}")
        return kind(value)
    return value
