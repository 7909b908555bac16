"""Failures that a user can act on. Each message is one line that names the cause and the fix."""


class GroundswellError(Exception):
    """The base of every expected failure."""


class UsageError(GroundswellError, ValueError):
    """An option or argument is wrong."""


class InputError(GroundswellError):
    """A file cannot be read as it is."""


class UnknownFormatError(InputError):
    """A file holds nothing that Groundswell reads."""


class DatabaseError(GroundswellError):
    """Neo4j cannot be fetched, started or reached, or refused a query."""


class QueryError(DatabaseError):
    """Neo4j refused a user's own query."""


class RefusedError(DatabaseError):
    """Neo4j refused one of our queries, as it does a write that would break a user's constraint."""


class NotEnoughDataError(GroundswellError):
    """The data cannot support what was asked."""


def describe_newer_format(what: object, found: int, known: int) -> str:
    """Return the message for something that a later version of Groundswell wrote.

    Args:
        what: Its path, or words that name it and can start a sentence.
        found: The version of its format.
        known: The latest version that this Groundswell reads.
    """
    return f"{what} is in format {found}, and this Groundswell reads up to {known}. Upgrade Groundswell."
