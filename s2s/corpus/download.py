"""The PyTorch tutorial's corpus, downloaded once into the user's cache."""

import io
import os
from pathlib import Path, PurePath
from typing import Any
from zipfile import BadZipFile, ZipFile

import pooch

from s2s.corpus.files import ARCHIVE_ERRORS
from s2s.corpus.limits import MAX_BYTES
from s2s.errors import S2SError

URL = "https://download.pytorch.org/tutorial/data.zip"
FILE_NAME = "eng-fra.txt"
# The hash of the text, not of the archive, which also contains unrelated files.
SHA256 = "6b0f3decdb78600485b58efb541f5a2ab69ba888742ac04180e013084e40de7c"
TIMEOUT_SECONDS = 20


def download_tutorial_corpus() -> Path:
    """The path of the cached text. pooch creates it only after verifying `SHA256`."""
    cache_directory = Path(os.environ.get("S2S_CACHE") or pooch.os_cache("s2s")).expanduser()
    url = os.environ.get("S2S_CORPUS_URL") or URL
    try:
        return Path(
            pooch.retrieve(url, SHA256, FILE_NAME, cache_directory, downloader=_download_text)
        )
    except OSError as error:
        raise S2SError(
            f"cannot write to the cache {cache_directory} ({error.strerror}); "
            "set S2S_CACHE to another directory"
        ) from error
    except ValueError as error:
        raise _build_error(f"the {FILE_NAME} in {url} has the wrong checksum") from error


def _download_text(url: str, output_file: str, _pooch: Any) -> None:
    """A pooch downloader that writes the text, not the archive, so that the text is hashed."""
    archive = io.BytesIO()
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, archive, None)
    except (OSError, ValueError) as error:
        response = getattr(error, "response", None)
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise _build_error(f"could not download {url} ({cause})") from error
    try:
        text = _extract_text(ZipFile(archive))
    except ARCHIVE_ERRORS as error:
        raise _build_error(f"could not unpack {url} ({error})") from error
    Path(output_file).write_bytes(text)


def _extract_text(archive: ZipFile) -> bytes:
    for member in archive.infolist():
        if PurePath(member.filename).name == FILE_NAME and member.file_size <= MAX_BYTES:
            return archive.read(member)
    raise BadZipFile(f"it contains no {FILE_NAME}")


def _build_error(cause: str) -> S2SError:
    return S2SError(f"{cause}; try again, or train on a file of pairs with --data PATH")
