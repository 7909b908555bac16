"""Feed mangled files to the readers: `python tests/support/fuzz.py SECONDS FILES…`.

It prints each kind of traceback.
"""

import json
import random
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack, suppress
from pathlib import Path

from groundswell import GroundswellError
from groundswell.loaders.sources import find_sources

from samples import read

_ODD = [
    None,
    [],
    {},
    "",
    -1,
    1e308,
    10**30,
    True,
    "\x00",
    "1.2E+18",
    [[]],
    {"id": {}},
    [None],
    "NaN",
    "\ud83d",
    "9" * 400,
    [{"a": 1}],
    "31/02/2020",
]
_BYTES = [
    b'"',
    b",",
    b"\n",
    b"\r",
    b"\t",
    b";",
    b"{",
    b"]",
    b"\x00",
    b"\xff",
    b"-",
    b"e999",
    b" ",
    b"#",
    b"@",
    b"9" * 25,
]


def mangled(content, chance):
    """The content with a few values or bytes changed."""
    with suppress(ValueError):
        records = [json.loads(line) for line in content.splitlines()[:8]]
        if records and chance.random() < 0.8:
            return "\n".join(json.dumps(_with_odd_values(record, chance)) for record in records).encode()
    content = bytearray(content)
    for _ in range(chance.randint(1, 8)):
        at = chance.randrange(len(content) + 1)
        content[at : at + chance.choice([0, 1, 1, 30])] = chance.choice(_BYTES)
    return bytes(content[: chance.randrange(len(content) + 1)] if chance.random() < 0.2 else content)


def _with_odd_values(value, chance):
    if chance.random() < 0.015:
        return chance.choice(_ODD)
    if isinstance(value, dict):
        return {name: _with_odd_values(item, chance) for name, item in value.items() if chance.random() > 0.01}
    return [_with_odd_values(item, chance) for item in value[:6]] if isinstance(value, list) else value


def _sample(source):
    with source.open() as stream:
        content = stream.read()
    with suppress(ValueError):
        whole = json.loads(content)
        return "\n".join(map(json.dumps, whole[:8] if isinstance(whole, list) else [whole])).encode()
    return b"".join(content.splitlines(keepends=True)[:25]) if len(content) > 40_000 else content


if __name__ == "__main__":
    with ExitStack() as cleanup:
        samples = [_sample(source) for name in sys.argv[2:] for source in find_sources(name, cleanup)]
        path, chance, seen = (
            Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "file"),
            random.Random(time.time()),
            set(),
        )
        deadline, runs = time.monotonic() + float(sys.argv[1]), 0
        while time.monotonic() < deadline:
            path.write_bytes(mangled(chance.choice(samples), chance))
            runs += 1
            try:
                read(path)
            except GroundswellError:
                pass
            except BaseException as error:
                ours = [
                    frame
                    for frame in traceback.extract_tb(error.__traceback__)
                    if "site-packages" not in frame.filename
                ][-1]
                if (ours.filename, ours.lineno) not in seen:
                    seen.add((ours.filename, ours.lineno))
                    print(f"{ours.filename}:{ours.lineno}: {error!r:.200}")
    print(f"{runs} files, {len(seen)} kinds of traceback")
    sys.exit(bool(seen))
