"""Feed mangled files to the readers: `python tests/support/fuzz.py SECONDS FILES…`.

A reader may load a file or refuse it with a message. Any other exception is printed, once for each line that raises it.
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

_ODD_VALUES = [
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
_ODD_BYTES = [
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
_SAMPLE_RECORDS = 8
_SAMPLE_LINES = 25
_SAMPLE_BYTES = 40_000


def mangle(content, rng):
    """Return a file's content with a few JSON values or bytes changed.

    Args:
        content: The file's bytes.
        rng: A `random.Random`.
    """
    with suppress(ValueError):
        records = [json.loads(line) for line in content.splitlines()[:_SAMPLE_RECORDS]]
        if records and rng.random() < 0.8:
            return "\n".join(json.dumps(_mangle_value(record, rng)) for record in records).encode()
    return _mangle_bytes(content, rng)


def _mangle_value(value, rng):
    """Now and then replace a JSON value or drop a key, at any depth."""
    if rng.random() < 0.015:
        return rng.choice(_ODD_VALUES)
    if isinstance(value, dict):
        return {name: _mangle_value(item, rng) for name, item in value.items() if rng.random() > 0.01}
    if isinstance(value, list):
        return [_mangle_value(item, rng) for item in value[:6]]
    return value


def _mangle_bytes(content, rng):
    """Insert or overwrite bytes in a few places, and sometimes cut the content short."""
    content = bytearray(content)
    for _ in range(rng.randint(1, 8)):
        start = rng.randrange(len(content) + 1)
        replacement = rng.choice(_ODD_BYTES)
        overwritten = rng.choice([0, 1, 1, 30])
        content[start : start + overwritten] = replacement
    if rng.random() < 0.2:
        content = content[: rng.randrange(len(content) + 1)]
    return bytes(content)


def _read_sample(source):
    """Return the start of a file. A JSON document becomes JSON Lines, so that its values can be mangled."""
    with source.open() as stream:
        content = stream.read()
    with suppress(ValueError):
        document = json.loads(content)
        records = document[:_SAMPLE_RECORDS] if isinstance(document, list) else [document]
        return "\n".join(map(json.dumps, records)).encode()
    if len(content) > _SAMPLE_BYTES:
        return b"".join(content.splitlines(keepends=True)[:_SAMPLE_LINES])
    return content


def _locate_error(error):
    """Return the file and line of the innermost frame that isn't in an installed package."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
    return f"{frames[-1].filename}:{frames[-1].lineno}"


def fuzz_readers(samples, seconds, path):
    """Read mangled files until the time is up, and return whether any raised an unexpected exception.

    Args:
        samples: The contents to mangle.
        seconds: How long to go on.
        path: Where to write each mangled file.
    """
    rng = random.Random(time.time())
    deadline = time.monotonic() + seconds
    locations = set()
    runs = 0
    while time.monotonic() < deadline:
        path.write_bytes(mangle(rng.choice(samples), rng))
        runs += 1
        try:
            read(path)
        except GroundswellError:
            pass
        except BaseException as error:  # A panic in polars is not an Exception.
            location = _locate_error(error)
            if location not in locations:
                locations.add(location)
                print(f"{location}: {error!r:.200}")
    print(f"{runs} files, {len(locations)} kinds of traceback")
    return bool(locations)


def main():
    """Run the fuzzer with the command line's arguments. Exit with 1 if it finds anything."""
    seconds, *names = sys.argv[1:]
    with ExitStack() as cleanup:
        samples = [_read_sample(source) for name in names for source in find_sources(name, cleanup)]
        folder = cleanup.enter_context(tempfile.TemporaryDirectory())
        sys.exit(fuzz_readers(samples, float(seconds), Path(folder, "file")))


if __name__ == "__main__":
    main()
