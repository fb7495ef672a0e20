"""From paths to the contents of files: directories, archives and the size limit."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from s2s.corpus import file_names, limits
from s2s.corpus.pairs import SkipCounter
from s2s.errors import S2SError

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
ARCHIVE_ERRORS: tuple[type[Exception], ...] = (
    OSError,
    EOFError,
    RuntimeError,  # from zipfile, for a password or an unknown compression method
    ValueError,  # from zipfile, for a corrupt offset or member name
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError

    ARCHIVE_ERRORS += (ZstdError,)


class File(NamedTuple):
    path: PurePath  # includes the archives that contain it, and has no compression suffix
    data: bytes
    is_explicit: bool  # named by the user, not found in a directory or an archive


class _Entry(NamedTuple):
    path: PurePath
    open: Callable[[], Any]
    size: int  # 0 if unknown


class ArchiveReader:
    """Reads files into memory, never to disk, up to a total of `MAX_BYTES`."""

    def __init__(self, skipped_files: SkipCounter) -> None:
        self.skipped_files = skipped_files
        self.remaining_bytes = limits.MAX_BYTES
        self.visited_paths: set[Path] = set()

    def iter_files(self, paths: Iterable[Path]) -> Iterator[File]:
        for root in file_names.add_parallel_files(path.expanduser() for path in paths):
            if not root.exists():
                raise S2SError(f"{root}: no such file or directory")
            is_explicit = not root.is_dir()
            for path in [root] if is_explicit else self._list_directory(root):
                if path.resolve() not in self.visited_paths:
                    self.visited_paths.add(path.resolve())
                    entry = _Entry(path, partial(path.open, "rb"), path.stat().st_size)
                    yield from self._unpack_entry(entry, is_explicit, depth=0)

    def _list_directory(self, directory: Path) -> Iterator[Path]:
        for path in sorted(directory.rglob("*")):
            if path.is_file() and self._accept_member(directory, path.relative_to(directory)):
                yield path

    def _accept_member(self, container: PurePath, member: PurePath) -> bool:
        if file_names.is_system_file(member):
            return False
        if file_names.is_corpus_file(member):
            return True
        self.skipped_files.add_file("not a file of pairs", str(container / member))
        return False

    def _check_size_limit(self, path: PurePath, byte_count: int) -> None:
        if byte_count > self.remaining_bytes:
            raise S2SError(
                f"{path}: the corpus exceeds the limit of {limits.MAX_BYTES / 1e6:,g} MB, "
                "decompressed; use a part of it"
            )

    def _unpack_entry(self, entry: _Entry, is_explicit: bool, depth: int) -> Iterator[File]:
        path, suffix = entry.path, entry.path.suffix.lower()
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise S2SError(f"{path}: archives are nested more than {limits.MAX_ARCHIVE_DEPTH} deep")
        self._check_size_limit(path, entry.size)
        try:
            with entry.open() as stream:
                if suffix in _DECOMPRESSORS:
                    inner_path = path.with_suffix(".tar" if suffix == ".tgz" else "")
                    inner = _Entry(inner_path, partial(_DECOMPRESSORS[suffix], stream), 0)
                    yield from self._unpack_entry(inner, is_explicit, depth + 1)
                elif suffix in file_names.ARCHIVE_SUFFIXES:
                    iter_members = self._iter_zip if suffix == ".zip" else self._iter_tar
                    for member in iter_members(path, stream):
                        yield from self._unpack_entry(member, False, depth + 1)
                else:
                    yield File(path, self._read_stream(path, stream), is_explicit)
        except ARCHIVE_ERRORS as error:
            cause = str(error).partition("\n")[0] or "the data is truncated"
            raise S2SError(f"{path}: cannot be read: {cause}") from error

    def _read_stream(self, path: PurePath, stream: IO[bytes]) -> bytes:
        # A compressed stream or a pipe does not state its size, so check after each chunk.
        buffer = io.BytesIO()
        while chunk := stream.read(1 << 20):
            self._check_size_limit(path, buffer.tell() + len(chunk))
            buffer.write(chunk)
        size = buffer.tell()
        if path.suffix.lower() in file_names.WORKBOOK_SUFFIXES and zipfile.is_zipfile(buffer):
            size = sum(member.file_size for member in zipfile.ZipFile(buffer).infolist())
            self._check_size_limit(path, size)
        self.remaining_bytes -= size
        return buffer.getvalue()

    def _iter_zip(self, path: PurePath, stream: IO[bytes]) -> Iterator[_Entry]:
        archive = zipfile.ZipFile(stream)
        members = [
            member
            for member in sorted(archive.infolist(), key=lambda member: member.filename)
            if not member.is_dir() and self._accept_member(path, PurePath(member.filename))
        ]
        self._check_size_limit(path, sum(member.file_size for member in members))
        for member in members:
            name = member.filename
            yield _Entry(path / name, partial(archive.open, name), member.file_size)

    def _iter_tar(self, path: PurePath, stream: IO[bytes]) -> Iterator[_Entry]:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                # Skipping a member of a compressed tar still decompresses it.
                self._check_size_limit(path, member.size)
                if member.isfile() and self._accept_member(path, PurePath(member.name)):
                    open_member = partial(archive.extractfile, member)
                    yield _Entry(path / member.name, open_member, member.size)
