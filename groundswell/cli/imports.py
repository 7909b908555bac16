"""Importing a library without the optional ones that it would load."""

import sys
from importlib import import_module


def import_without(library: str, optional: list[str]) -> None:
    """Import a library as if some others weren't installed. For a query or a draft, they would be half of the time.

    The library then can't take their types, so this is for the command line alone. They can still be imported later.

    Args:
        library: The library to import.
        optional: Those that it imports if it can.
    """
    hidden = [name for name in optional if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    import_module(library)
    for name in hidden:
        del sys.modules[name]
