"""Options, declared once as dataclass fields. The Python API, the command line and the docs all follow from them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, Union, get_args, get_origin

from groundswell.graph.errors import UsageError


def option(
    default: Any,
    help: str,
    *,
    flag: str | None = None,
    parse: Callable[[Any], Any] | None = None,
    least: float | None = None,
    most: float | None = None,
    private: bool = False,
    goes_with: str | None = None,
) -> Any:
    """Declare an option as a field of an `Options` class.

    Args:
        default: Its value unless one is given.
        help: What `--help` and the docs say of it.
        flag: Its flag on the command line, if that isn't its name.
        parse: Turns what the user gave into its value, or raises a `UsageError` that says what it takes.
        least: Its smallest value.
        most: Its largest value.
        private: Whether its value can name a person, as a file's name can. Pseudonymised results leave it out.
        goes_with: Another option. Where that is given anew, a stored value of this one no longer applies.
    """
    metadata = {
        "help": help,
        "flag": flag,
        "parse": parse,
        "least": least,
        "most": most,
        "private": private,
        "goes_with": goes_with,
    }
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Options:
    """A group of options, which parses and checks its values. `title` heads the group in `--help`."""

    title: ClassVar[str] = "Settings"

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is None:
                continue
            try:
                object.__setattr__(self, declared.name, _parse_value(declared, value))
            except UsageError as error:
                raise UsageError(f"{get_flag(declared)} {error}, not {str(value)[:60]!r}.") from None
        self.check()

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Make the group from those of the values that are its own. What is missing or None gets its default."""
        names = [declared.name for declared in fields(cls)]
        return cls(**{name: values[name] for name in names if values.get(name) is not None})

    def check(self) -> None:
        """Refuse a combination of options that makes no sense."""


def list_fields(groups: Iterable[type[Options]]) -> list[Field[Any]]:
    """Return the options of some groups, each once."""
    return list({declared.name: declared for group in groups for declared in fields(group)}.values())


def get_flag(declared: Field[Any]) -> str:
    """Return an option's flag on the command line."""
    return declared.metadata["flag"] or "--" + declared.name.replace("_", "-")


def get_value_type(declared: Field[Any]) -> Any:
    """Return an option's type without its `| None`."""
    if get_origin(declared.type) in (Union, UnionType):
        return next(each for each in get_args(declared.type) if each is not NoneType)
    return declared.type


def describe_option(declared: Field[Any]) -> str:
    """Return an option's help, with its choices and its default."""
    kind = get_value_type(declared)
    text = declared.metadata["help"]
    if get_origin(kind) is Literal:
        text += f" One of {', '.join(get_args(kind))}."
    if declared.default not in (None, MISSING) and kind is not bool:
        text += f" Default: {declared.default}."
    return text


def parse_pairs(value: Mapping[str, object] | Iterable[str]) -> dict[str, object]:
    """Read a mapping, or one or more `name=value` texts."""
    if isinstance(value, Mapping):
        return dict(value)
    texts = [value] if isinstance(value, str) else value
    parts = [text.partition("=") for text in texts]
    if not all(name.strip() and equals for name, equals, _ in parts):
        raise UsageError("takes name=value")
    return {name.strip(): text for name, _, text in parts}


def parse_path(value: str | Path) -> Path:
    """Read a path, in which `~` is the home folder."""
    return Path(value).expanduser()


def parse_table(value: Any) -> Any:
    """Read a path, or from Python take a data frame as it is."""
    return parse_path(value) if isinstance(value, str | Path) else value


def _parse_value(declared: Field[Any], value: Any) -> Any:
    kind = get_value_type(declared)
    if parse := declared.metadata["parse"]:
        return parse(value)
    if get_origin(kind) is Literal and value not in get_args(kind):
        raise UsageError(f"takes one of {', '.join(get_args(kind))}")
    if kind in (int, float):
        return _parse_number(value, kind, declared.metadata["least"], declared.metadata["most"])
    return value


def _parse_number(value: Any, kind: type, least: float | None, most: float | None) -> Any:
    is_number = hasattr(value, "__index__" if kind is int else "__float__")
    if is_number and (least is None or value >= least) and (most is None or value <= most):
        return kind(value)
    expected = "takes a whole number" if kind is int else "takes a number"
    if least is not None:
        expected += f" from {least:g}"
    if most is not None:
        expected += f" to {most:g}"
    raise UsageError(expected)
