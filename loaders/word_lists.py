"""Reading a word list in LIWC's `.dic` format.

The file has numbered categories between two `%` lines, and then each word with the numbers of its categories.
"""

import re
from contextlib import ExitStack
from pathlib import Path

from groundswell.loaders.ledger import Ledger
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.read import explain_read_errors
from groundswell.loaders.sources import find_single_source

_DIVIDER_LINE = re.compile(r"(?m)^\s*%\s*$")
_CATEGORY_LINE = re.compile(r"(?m)^\s*(\d{1,9})\s+(\S+)")
_WORD_LINE = re.compile(r"(?m)^[^\S\n]*(\S+)((?:[^\S\n]+\d{1,9})+)[^\S\n]*$")


def read_dic(path: Path, options: LoadOptions) -> dict[str, list[str]]:
    """Read the words of each category.

    Phrases and LIWC's context rules are passed over, because words are counted one by one.

    Args:
        path: The `.dic` file.
        options: Gives its encoding.

    Returns:
        By the category's name, its words in lower case. A stem keeps its `*`.
    """
    ledger = Ledger(str(path), options)
    with ExitStack() as cleanup:
        source = find_single_source(path, cleanup)
        with explain_read_errors(source, ledger), source.open_text(options.encoding) as stream:
            content = stream.read()
    words = _parse_dic(content.replace("’", "'"))
    if not any(words.values()):
        raise ledger.error(
            "this is no .dic word list. Expected a % line, numbered categories, a % line, "
            "then words with their numbers."
        )
    return words


def _parse_dic(content: str) -> dict[str, list[str]]:
    sections = _DIVIDER_LINE.split(content, maxsplit=2)
    if len(sections) < 3:
        return {}
    _, category_section, word_section = sections
    categories = {int(number): name for number, name in _CATEGORY_LINE.findall(category_section)}
    words: dict[str, list[str]] = {name: [] for name in categories.values()}
    for word, numbers in _WORD_LINE.findall(word_section):
        for number in map(int, numbers.split()):
            if number in categories and word != "*":
                words[categories[number]].append(word.lower())
    return words
