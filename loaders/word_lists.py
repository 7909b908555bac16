"""A word list in LIWC's `.dic` format: numbered categories between two `%` lines, then words with their numbers."""

import re
from contextlib import ExitStack
from pathlib import Path

from groundswell.loaders.ledger import Ledger
from groundswell.loaders.option_tables import one_source
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import explained


def read_dic(path: Path, options: LoadOptions) -> dict[str, list[str]]:
    """Each category's words. Phrases and LIWC's context rules are passed over, since words are counted one by one."""
    ledger = Ledger(str(path), options)
    with (
        ExitStack() as cleanup,
        explained(source := one_source(path, cleanup), ledger),
        source.open_text(options.encoding) as stream,
    ):
        parts = re.split(r"(?m)^\s*%\s*$", stream.read().replace("’", "'"), maxsplit=2)
    names = (
        {int(number): name for number, name in re.findall(r"(?m)^\s*(\d{1,9})\s+(\S+)", parts[1])}
        if len(parts) == 3
        else {}
    )
    words: dict[str, list[str]] = {name: [] for name in names.values()}
    for word, numbers in re.findall(r"(?m)^[^\S\n]*(\S+)((?:[^\S\n]+\d{1,9})+)[^\S\n]*$", parts[-1]):
        for number in map(int, numbers.split()):
            if number in names and word != "*":
                words[names[number]].append(word.lower())
    if not any(words.values()):
        raise ledger.error(
            "this is no .dic word list. Expected a % line, numbered categories, a % line, "
            "then words with their numbers."
        )
    return words
