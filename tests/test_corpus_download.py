"""The tutorial's corpus, from a server on loopback."""

import hashlib
import io
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from s2s.corpus import download
from s2s.corpus.reading import read_corpus
from s2s.errors import S2SError

REAL_ARCHIVE = Path(__file__).parents[2] / "shared" / "data" / "eng-fra.txt.zip"
REAL_CHECKSUM = download.SHA256
TEXT = b"Go.\tVa !\n"


def build_archive(name="data/eng-fra.txt", text=TEXT):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as members:
        members.writestr("data/names/French.txt", "Dupont\n")
        members.writestr(name, text)
    return data.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.http_responses.pop(0)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def http_responses(tmp_path, monkeypatch):
    """The (status, body) of each expected request, in order."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.http_responses = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("S2S_CORPUS_URL", f"http://127.0.0.1:{server.server_port}/data.zip")
        monkeypatch.setenv("S2S_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "SHA256", hashlib.sha256(TEXT).hexdigest())
        yield server.http_responses
        server.shutdown()


def test_downloads_once(http_responses, tmp_path):
    http_responses += [(200, build_archive()), (500, b"")]
    path = download.download_tutorial_corpus()
    assert download.download_tutorial_corpus() == path
    assert path.read_bytes() == TEXT
    assert http_responses == [(500, b"")]
    assert list((tmp_path / "cache").iterdir()) == [path]


def test_corrupt_cache_is_downloaded_again(http_responses):
    http_responses += [(200, build_archive())] * 2
    download.download_tutorial_corpus().write_bytes(TEXT[:3])
    assert download.download_tutorial_corpus().read_bytes() == TEXT


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, b"", "HTTP 404"),
        (200, b"<html>Sign in to the Wi-Fi</html>", "not a zip"),
        (200, build_archive()[:100], "not a zip"),
        (200, build_archive(name="other.txt"), "contains no eng-fra.txt"),
        (200, build_archive(text=b"Go.\tGeh!\n"), "wrong checksum"),
    ],
    ids=["missing", "portal", "truncated", "other-file", "other-text"],
)
def test_failed_download_is_not_cached(http_responses, tmp_path, status, body, cause):
    http_responses += [(status, body), (200, build_archive())]
    with pytest.raises(S2SError, match=f"{cause}.*--data"):
        download.download_tutorial_corpus()
    assert not list((tmp_path / "cache").iterdir())
    assert download.download_tutorial_corpus().read_bytes() == TEXT


def test_connection_error_suggests_the_data_option(http_responses, monkeypatch):
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "S2S_CORPUS_URL", f"http://127.0.0.1:{closed_socket.getsockname()[1]}/data.zip"
        )
        with pytest.raises(S2SError, match=r"could not download.*--data PATH"):
            download.download_tutorial_corpus()


def test_unwritable_cache_error_names_the_variable(http_responses, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(S2SError, match="S2S_CACHE"):
        download.download_tutorial_corpus()


@pytest.mark.skipif(not REAL_ARCHIVE.exists(), reason="needs ../shared/data/eng-fra.txt.zip")
def test_tutorial_corpus_matches_the_checksum(http_responses, monkeypatch):
    monkeypatch.setattr(download, "SHA256", REAL_CHECKSUM)
    http_responses.append((200, REAL_ARCHIVE.read_bytes()))
    assert len(read_corpus([download.download_tutorial_corpus()]).pairs) == 135_842
