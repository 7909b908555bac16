"""From what the user names (files, folders, globs, zips, standard input) to streams of bytes."""

import bz2
import glob
import gzip
import hashlib
import io
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from groundswell.graph.errors import InputError
from groundswell.graph.files import list_own_outputs
from groundswell.loaders import limits

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_NEVER_DATA = re.compile(
    r"\.(jpe?g|png|gif|webp|svg|ico|mp[34]|mov|html?|css|md|pdf|ttf|woff2?|eot|py|r)$", re.IGNORECASE
)
_ARCHIVE_ACCOUNT = "account.js"
# An account archive also holds private messages, drafts and contacts, so only these files of it are ever opened.
_ARCHIVE_PUBLIC = re.compile(r"(account|tweets?|follower|following)(-part\d+)?\.js")


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    raw: Callable[[], IO[bytes]]
    # Found in a folder or zip, where a file of another kind is passed over rather than refused.
    incidental: bool = False
    # In a Twitter archive, the file that says whose it is.
    account: "Source | None" = None

    @property
    def base_name(self) -> str:
        return PurePosixPath(self.name.replace("\\", "/")).name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, decompressed."""
        with self.raw() as stream:
            magic = stream.read(6)
            stream.seek(0)
            decompress = next((opener for start, opener in _DECOMPRESSORS.items() if magic.startswith(start)), None)
            yield io.BufferedReader(_Bounded(decompress(stream), self), 1 << 16) if decompress else stream

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[IO[str]]:
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding=encoding)

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(16)

    def copy_into_memory(self) -> "Source":
        """A copy that carries its bytes, for a machine that can't see this one's files."""
        with self.raw() as stream:
            return replace(
                self, raw=partial(io.BytesIO, stream.read()), account=self.account and self.account.copy_into_memory()
            )

    def content_hash(self) -> str:
        with self.raw() as stream:
            own = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        return own + (self.account.content_hash() if self.account else "")


class _Bounded(io.RawIOBase):
    """A decompressed stream that refuses to grow beyond reason."""

    def __init__(self, stream: Any, source: Source) -> None:
        self._stream, self._source, self._expanded = stream, source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto1(buffer)
        self._expanded += count
        check_expansion(self._source.name, self._source.size, self._expanded)
        return count


def check_expansion(name: str, packed: int, expanded: int) -> None:
    if expanded > max(limits.EXPANSION_FREE_BYTES, packed * limits.EXPANSION_RATIO):
        raise InputError(f"{name} expands to over {limits.EXPANSION_RATIO} times its size, which no real data does.")


def find_sources(named: str | Path, cleanup: ExitStack) -> list[Source]:
    """The files that a name stands for. They stay readable until `cleanup` closes."""
    path = Path(named).expanduser()
    if str(named) == "-":
        return _unpacked(_spooled("standard input", sys.stdin.buffer, cleanup), cleanup)
    if path.is_dir():
        files = [
            file for file in sorted(path.rglob("*")) if file.is_file() and _may_be_data(file.relative_to(path).parts)
        ]
        # Results that an earlier run wrote beside the data are not data.
        results = {folder / name for folder in {file.parent for file in files} for name in list_own_outputs(folder)}
        files = [file for file in files if file not in results]
        found = _without_private([_file(file, incidental=True) for file in files])
        if not found:
            raise InputError(f"{named} is a folder with no data files in it.")
        return [inner for source in found for inner in _unpacked(source, cleanup)]
    if path.is_file():
        account = path.with_name(_ARCHIVE_ACCOUNT)
        in_archive = path.suffix == ".js" and account.is_file()
        return _unpacked(replace(_file(path), account=_file(account) if in_archive else None), cleanup)
    if path.exists():  # a pipe, which can be read only once
        with path.open("rb") as pipe:
            return _unpacked(_spooled(str(named), pipe, cleanup), cleanup)
    if matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207 - Path.glob takes no absolute pattern
        return [source for match in matches for source in find_sources(match, cleanup)]
    raise InputError(f"{named}: no such file or folder.")


def _file(path: Path, *, incidental: bool = False) -> Source:
    return Source(str(path), path.stat().st_size, partial(_bytes_of, path), incidental)


def _bytes_of(path: Path) -> IO[bytes]:
    return path.open("rb")


def _spooled(name: str, stream: IO[bytes], cleanup: ExitStack) -> Source:
    path = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "input")
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return replace(_file(path), name=name)


def _may_be_data(parts: tuple[str, ...]) -> bool:
    return not any(part.startswith((".", "__MACOSX", "~$")) for part in parts) and not _NEVER_DATA.search(parts[-1])


def _without_private(sources: list[Source]) -> list[Source]:
    """The sources, less all but the public files of any account archive among them."""
    for account in [source for source in sources if source.base_name == _ARCHIVE_ACCOUNT]:
        folder = account.name.removesuffix(_ARCHIVE_ACCOUNT)
        root = re.sub(r"data[/\\]$", "", folder)
        sources = [
            replace(source, account=account)
            if source.name == folder + source.base_name and source.name.endswith(".js")
            else source
            for source in sources
            if not (source.name.startswith(root) and source.name.endswith(".js"))
            or _ARCHIVE_PUBLIC.fullmatch(source.base_name)
            if not source.name.startswith((f"{root}assets", f"{folder}README"))
        ]
    return sources


def _unpacked(source: Source, cleanup: ExitStack) -> list[Source]:
    """A zip's members; any other file, a workbook included, as it is."""
    with source.raw() as stream:
        if stream.read(4) != b"PK\x03\x04":
            return [source]
    try:
        archive = cleanup.enter_context(zipfile.ZipFile(cleanup.enter_context(source.raw())))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{source.name} is a damaged or incomplete zip file or workbook.") from error
    check_expansion(source.name, source.size, sum(member.file_size for member in archive.infolist()))
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return [source]
    members = [
        Source(f"{source.name}/{member.filename}", member.compress_size, partial(archive.open, member), incidental=True)
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and _may_be_data(tuple(member.filename.split("/")))
    ]
    if not members or any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError(f"{source.name} is a zip file that is encrypted or has no data files in it.")
    return _without_private(members)
