"""A call to a verb: its files, and its keyword options sorted into the classes that declare them."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import MISSING, Field, dataclass, fields
from typing import Any, Concatenate, TypeVar

from groundswell.api.outcome import Outcome
from groundswell.graph.errors import UsageError
from groundswell.graph.options import Options

Chosen = TypeVar("Chosen", bound=Options)
Owner = TypeVar("Owner")


@dataclass(frozen=True)
class Request:
    # Paths, globs, "-", and pandas or polars frames.
    files: tuple[Any, ...]
    given: dict[str, Any]

    def __getitem__(self, kind: type[Chosen]) -> Chosen:
        return kind(**{field.name: self.given[field.name] for field in fields(kind) if field.name in self.given})

    def sets(self, *kinds: type[Options]) -> bool:
        return any(field.name in self.given for field in option_fields(kinds))


def option_fields(kinds: tuple[type[Options], ...]) -> list[Field[Any]]:
    return list({field.name: field for kind in kinds for field in fields(kind)}.values())


def checked(name: str, kinds: tuple[type[Options], ...], files: tuple[Any, ...], options: dict[str, Any]) -> Request:
    """An unknown option or a wrong value is refused before any work is done."""
    known = [field.name for field in option_fields(kinds)]
    if unknown := sorted(options.keys() - set(known)):
        raise UsageError(f"{name} has no option {unknown[0]}. It has {', '.join(known)}.")
    flat = tuple(each for file in files for each in (file if isinstance(file, list | tuple) else [file]))
    request = Request(flat, {option: value for option, value in options.items() if value is not None})
    for kind in kinds:
        request[kind]
    return request


def verb(
    *kinds: type[Options],
) -> Callable[[Callable[[Owner, Request], Outcome]], Callable[Concatenate[Owner, ...], Outcome]]:
    """Turn `method(self, request)` into `method(self, *files, **options)`, with the options that are declared."""

    def decorate(method: Callable[[Owner, Request], Outcome]) -> Callable[Concatenate[Owner, ...], Outcome]:
        declared = option_fields(kinds)

        @functools.wraps(method)
        def call(self: Owner, /, *files: Any, **options: Any) -> Outcome:
            return method(self, checked(method.__name__, kinds, files, options))

        parameter = inspect.Parameter
        keywords = [
            parameter(field.name, parameter.KEYWORD_ONLY, default=None if field.default is MISSING else field.default)
            for field in declared
        ]
        signature = inspect.Signature(
            [parameter("self", parameter.POSITIONAL_ONLY), parameter("files", parameter.VAR_POSITIONAL), *keywords]
        )
        call.__dict__.update(__signature__=signature, kinds=kinds)
        return call

    return decorate
