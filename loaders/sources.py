"""Turning what the user names (a file, folder, glob, zip or standard input) into files that can be opened."""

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
from groundswell.graph.files import is_as_written, list_outputs
from groundswell.loaders import limits

ZIP_MAGIC = b"PK\x03\x04"
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_BUFFER_BYTES = 1 << 16
_ZIP_ENCRYPTED_FLAG = 1
# An xlsx file is a zip with the first of these members, and an ods file is one with the second.
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
_HIDDEN_PREFIXES = (".", "__MACOSX", "~$")
_NON_DATA_SUFFIX = re.compile(
    r"\.(jpe?g|png|gif|webp|svg|ico|mp[34]|mov|html?|css|md|pdf|ttf|woff2?|eot|py|r)$", re.IGNORECASE
)
_ARCHIVE_ACCOUNT_FILE = "account.js"
# A Twitter account archive also holds private messages, drafts and contacts, so only these of its scripts are opened.
_ARCHIVE_PUBLIC_FILE = re.compile(r"(account|tweets?|follower|following)(-part\d+)?\.js")


@dataclass(frozen=True)
class Source:
    """A file that can be opened any number of times, whether it is on disk, in a zip or in memory.

    Attributes:
        name: Its path, as messages give it. A zip's member is `archive.zip/member`.
        size: Its size in bytes as stored, before any decompression.
        open_raw: Opens its bytes without undoing gzip, bzip2 or xz.
        incidental: Whether it was found in a folder or zip. If so, an unknown format is passed over, not refused.
        account: In a Twitter account archive, the file that says whose archive it is.
        is_stream: Whether it came from a pipe or a request, so that its name is no path.
    """

    name: str
    size: int
    open_raw: Callable[[], IO[bytes]]
    incidental: bool = False
    account: Source | None = None
    is_stream: bool = False

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Source:
        """Return a source that holds its content in memory."""
        return cls(name, len(content), partial(io.BytesIO, content), is_stream=True)

    @property
    def path(self) -> str | None:
        """Its absolute path, if it has one."""
        return None if self.is_stream else str(Path(self.name).resolve())

    @property
    def base_name(self) -> str:
        """The name without its folders."""
        return PurePosixPath(self.name.replace("\\", "/")).name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the content as bytes, decompressing it if it is gzip, bzip2 or xz."""
        with self.open_raw() as stream:
            start = stream.read(max(map(len, _DECOMPRESSORS)))
            stream.seek(0)
            decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None)
            if decompress:
                yield io.BufferedReader(_ExpansionGuard(decompress(stream), self), _BUFFER_BYTES)
            else:
                yield stream

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[IO[str]]:
        """Open the decompressed content as text."""
        with self.open() as stream:
            yield io.TextIOWrapper(stream, encoding=encoding)

    def read_magic(self) -> bytes:
        """Read the first few bytes of the decompressed content, which identify binary formats."""
        with self.open() as stream:
            return stream.read(16)

    def copy_into_memory(self) -> Source:
        """Return a copy that carries its bytes, for a worker that can't see this machine's files."""
        with self.open_raw() as stream:
            content = stream.read()
        account = self.account.copy_into_memory() if self.account else None
        return replace(self, open_raw=partial(io.BytesIO, content), account=account)

    def hash_content(self) -> str:
        """Return the SHA-256 of the raw bytes, followed by that of the archive's account file if there is one."""
        with self.open_raw() as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        return digest + (self.account.hash_content() if self.account else "")

    def hash_start(self, size: int) -> str:
        """Return the SHA-256 of the first so many raw bytes."""
        digest = hashlib.sha256()
        with self.open_raw() as stream:
            for start in range(0, size, _BUFFER_BYTES):
                digest.update(stream.read(min(_BUFFER_BYTES, size - start)))
        return digest.hexdigest()


class _ExpansionGuard(io.RawIOBase):
    """A decompressed stream that raises an error once it has expanded past the limit."""

    def __init__(self, stream: Any, source: Source) -> None:
        self._stream = stream
        self._source = source
        self._expanded_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto1(buffer)
        self._expanded_bytes += count
        _check_expansion(self._source, self._expanded_bytes)
        return count


def _check_expansion(source: Source, expanded_bytes: int) -> None:
    if expanded_bytes > max(limits.EXPANSION_FREE_BYTES, source.size * limits.EXPANSION_RATIO):
        raise InputError(
            f"{source.name} expands to over {limits.EXPANSION_RATIO} times its size, which no real data does."
        )


def find_sources(name: str | Path | Source, cleanup: ExitStack) -> list[Source]:
    """Find the files that a name stands for, including those inside zips.

    Args:
        name: A file, folder, pipe or glob, `-` for standard input, or a source that may be a zip.
        cleanup: Holds open zips and temporary copies. The files stay readable until it closes.

    Raises:
        InputError: If the name stands for no data file, or a zip can't be opened.
    """
    if isinstance(name, Source):
        return _unpack_zip(name, cleanup)
    if str(name) == "-":
        return _unpack_zip(_copy_to_temporary_file("standard input", sys.stdin.buffer, cleanup), cleanup)
    path = Path(name).expanduser()
    if path.is_dir():
        files = _list_folder(path)
        if not files:
            raise InputError(f"{name} is a folder with no data files in it.")
        return [source for file in files for source in _unpack_zip(file, cleanup)]
    if path.is_file():
        file = _make_source(path)
        account_path = path.with_name(_ARCHIVE_ACCOUNT_FILE)
        if path.suffix == ".js" and account_path.is_file():
            file = replace(file, account=_make_source(account_path))
        return _unpack_zip(file, cleanup)
    if path.exists():  # a pipe, which can be read only once
        with path.open("rb") as pipe:
            return _unpack_zip(_copy_to_temporary_file(str(name), pipe, cleanup), cleanup)
    if matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207 - Path.glob takes no absolute pattern
        return [source for match in matches for source in find_sources(match, cleanup)]
    raise InputError(f"{name}: no such file or folder.")


def find_single_source(path: Path, cleanup: ExitStack) -> Source:
    """Do as `find_sources` does, for a name that must stand for exactly one file."""
    sources = find_sources(path, cleanup)
    if len(sources) != 1:
        raise InputError(f"{path} holds {len(sources)} files. Name one.")
    return sources[0]


def _list_folder(folder: Path) -> list[Source]:
    """List the files that may be data, at any depth. Results that an earlier run wrote there are left out."""
    paths = [
        path for path in sorted(folder.rglob("*")) if path.is_file() and _may_be_data(path.relative_to(folder).parts)
    ]
    parents = {path.parent for path in paths}
    outputs = {parent / name: entry for parent in parents for name, entry in list_outputs(parent).items()}
    results = {path for path, entry in outputs.items() if is_as_written(path, entry)}
    return _apply_archive_rules([_make_source(path, incidental=True) for path in paths if path not in results])


def _make_source(path: Path, *, incidental: bool = False) -> Source:
    return Source(str(path), path.stat().st_size, partial(_open_bytes, path), incidental)


def _open_bytes(path: Path) -> IO[bytes]:
    return path.open("rb")


def _copy_to_temporary_file(name: str, stream: IO[bytes], cleanup: ExitStack) -> Source:
    path = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "input")
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return replace(_make_source(path), name=name, is_stream=True)


def _may_be_data(path_parts: tuple[str, ...]) -> bool:
    is_hidden = any(part.startswith(_HIDDEN_PREFIXES) for part in path_parts)
    return not is_hidden and not _NON_DATA_SUFFIX.search(path_parts[-1])


def _apply_archive_rules(sources: list[Source]) -> list[Source]:
    """Of any Twitter account archive among the files, keep only the public data, and tell it whose it is."""
    accounts = [source for source in sources if source.base_name == _ARCHIVE_ACCOUNT_FILE]
    for account in accounts:
        data_folder = account.name.removesuffix(_ARCHIVE_ACCOUNT_FILE)
        archive_folder = re.sub(r"data[/\\]$", "", data_folder)
        kept = []
        for source in sources:
            is_archive_script = source.name.startswith(archive_folder) and source.name.endswith(".js")
            if is_archive_script and not _ARCHIVE_PUBLIC_FILE.fullmatch(source.base_name):
                continue
            if source.name.startswith((f"{archive_folder}assets", f"{data_folder}README")):
                continue
            if is_archive_script and source.name == data_folder + source.base_name:
                source = replace(source, account=account)
            kept.append(source)
        sources = kept
    return sources


def _unpack_zip(source: Source, cleanup: ExitStack) -> list[Source]:
    """Return a zip's members that may be data. Any other file, including a workbook, is returned as it is."""
    with source.open_raw() as stream:
        if stream.read(len(ZIP_MAGIC)) != ZIP_MAGIC:
            return [source]
    try:
        archive = cleanup.enter_context(zipfile.ZipFile(cleanup.enter_context(source.open_raw())))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{source.name} is a damaged or incomplete zip file or workbook.") from error
    _check_expansion(source, sum(member.file_size for member in archive.infolist()))
    if _WORKBOOK_MEMBERS & set(archive.namelist()):
        return [source]
    members = [
        Source(
            f"{source.name}/{member.filename}",
            member.compress_size,
            partial(archive.open, member),
            incidental=True,
            is_stream=source.is_stream,
        )
        for member in sorted(archive.infolist(), key=lambda member: member.filename)
        if not member.is_dir() and _may_be_data(tuple(member.filename.split("/")))
    ]
    if not members or any(member.flag_bits & _ZIP_ENCRYPTED_FLAG for member in archive.infolist()):
        raise InputError(f"{source.name} is a zip file that is encrypted or has no data files in it.")
    return _apply_archive_rules(members)
