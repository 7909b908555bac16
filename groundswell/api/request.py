"""One call of a command: its files, and the options that were given."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundswell.graph.errors import UsageError
from groundswell.graph.options import Options, list_fields

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

type FileOrFrame = str | Path | pd.DataFrame | pl.DataFrame
type Files = FileOrFrame | Sequence[FileOrFrame]


@dataclass(frozen=True)
class Request:
    """The files and options of one call.

    Attributes:
        files: Paths, globs, "-", and pandas or polars frames.
        given: The options that the caller gave, by name.
    """

    files: tuple[Any, ...]
    given: dict[str, Any]

    def get[Group: Options](self, group: type[Group]) -> Group:
        """Return a group of options, with defaults for those that weren't given."""
        return group.from_values(self.given)

    def gives_any(self, *groups: type[Options]) -> bool:
        """Say whether any option of these groups was given."""
        return any(field.name in self.given for field in list_fields(groups))


def build_request(groups: Sequence[type[Options]], files: Iterable[Any], arguments: Mapping[str, Any]) -> Request:
    """Collect a method's arguments, and refuse a wrong value before any work is done.

    Args:
        groups: The command's groups of options.
        files: Files and frames, or lists of them.
        arguments: The method's arguments by name. None stands for an option that wasn't given.
    """
    flat_files: list[Any] = []
    for each in files:
        flat_files += each if isinstance(each, list | tuple) else [each]
    given = {field.name: arguments[field.name] for field in list_fields(groups) if arguments[field.name] is not None}
    request = Request(tuple(flat_files), given)
    for group in groups:
        request.get(group)
    return request


def explain_unknown_options[**Parameters, Returned](
    method: Callable[Parameters, Returned],
) -> Callable[Parameters, Returned]:
    """Make a method answer an unknown keyword with a `UsageError` that lists the known ones."""

    @functools.wraps(method)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        parameters = list(inspect.signature(method).parameters.values())[1:]
        known = [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_POSITIONAL]
        if unknown := sorted(keywords.keys() - set(known)):
            raise UsageError(f"{method.__name__} has no option {unknown[0]}. It has {', '.join(known)}.")
        return method(*arguments, **keywords)

    return call
