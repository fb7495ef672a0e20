"""Fixtures for the page's and the server's tests: one running app, and Chromium to drive it.

PYTEST_DONT_REWRITE, since tests import this before pytest loads it as a plugin.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
CLIPBOARD_PERMISSIONS = ["clipboard-read", "clipboard-write"]
JSON_HEADERS = {"Content-Type": "application/json"}
TIMEOUT_SECONDS = 120

expect.set_options(timeout=30_000)


class EndpointError(Exception):
    pass


@dataclass
class Server:
    url: str
    http: httpx.Client
    directory: Path | None = None  # its working directory, which also holds its temporary files
    pid: int | None = None

    def call_translate(self, *data):
        """Calls the public endpoint, as the docs do with curl."""
        path = "/gradio_api/call/translate"
        response = self.http.post(path, content=json.dumps({"data": data}), headers=JSON_HEADERS)
        events = self.http.get(f"{path}/{response.raise_for_status().json()['event_id']}").text
        event, payload = events.strip().split("\n")[-2:]
        payload = json.loads(payload.removeprefix("data: "))
        if event != "event: complete":
            raise EndpointError(payload["error"])
        return payload[0]

    def call_action(self, action, **request):
        """Calls an endpoint as the page does."""
        response = self.http.post(f"/gradio_api/run/{action}", json={"data": [json.dumps(request)]})
        result = json.loads(response.raise_for_status().json()["data"][0])
        if "error" in result:
            raise EndpointError(result["error"])
        return result

    def read_log(self):
        return (self.directory / "log.txt").read_text()

    def list_temporary_files(self):
        return [path for path in (self.directory / "tmp").rglob("*") if path.is_file()]


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the condition is still false after {TIMEOUT_SECONDS} s")
        time.sleep(0.02)


def create_http_client(url):
    limits = httpx.Limits(max_connections=None)
    return httpx.Client(base_url=url, timeout=TIMEOUT_SECONDS, limits=limits, trust_env=False)


@contextmanager
def start_app(directory, *options):
    """Runs app.py in a subprocess."""
    port = find_free_port()
    (directory / "tmp").mkdir()
    command = [sys.executable, str(ROOT / "app.py"), "--port", str(port), *options]
    environment = os.environ | {"TMPDIR": str(directory / "tmp"), "PYTHONUNBUFFERED": "1"}
    url = f"http://127.0.0.1:{port}"
    with (
        (directory / "log.txt").open("w") as log,
        subprocess.Popen(
            command, cwd=directory, env=environment, stdout=log, stderr=log
        ) as process,
        create_http_client(url) as http,
    ):
        try:
            server = Server(url, http, directory, process.pid)
            wait_until(lambda: process.poll() is not None or "public link" in server.read_log())
            if process.poll() is not None:
                raise RuntimeError(f"the app did not start:\n{server.read_log()}")
            yield server
        finally:
            process.kill()


@contextmanager
def launch_page(page, **options):
    """Runs an `s2s.ui.page.Page` in this process."""
    port = find_free_port()
    page.launch(server_port=port, prevent_thread_lock=True, quiet=True, **options)
    url = f"http://127.0.0.1:{port}"
    try:
        with create_http_client(url) as http:
            yield Server(url, http)
    finally:
        page.close(verbose=False)


@contextmanager
def start_chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        # Without a Chromium on PATH, Playwright uses its own.
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS)


def create_user_model(
    directory, source_language="German", examples=("Das Auto ist rot.",), base="bahdanau"
):
    """A checkpoint as training leaves it: bundled weights, with other labels and known scores."""
    shutil.copytree(ROOT / "checkpoints" / base, directory, copy_function=shutil.copy)
    config = json.loads((directory / "config.json").read_text())
    score = {"trained_on": "<b>mine", "test_set": "my test", "sentences": 1200, "bleu": 12.34}
    score |= {"bleu_by_length": {"1-5": 20.0, "6-10": 9.0}}
    score |= {"alignment_error": 23.45, "diagonal_error": 56.78}
    files = {
        "config": config | {"source_language": source_language, "target_language": "Welsh"},
        "examples": examples,
        "scores": [score],
        "history": [{"step": step, "minutes": step, "loss": 5 / step} for step in (1, 2, 3)],
    }
    for name, content in files.items():
        (directory / f"{name}.json").write_text(json.dumps(content))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("app")
    create_user_model(directory / "checkpoints/mine")
    (directory / "checkpoints/broken").mkdir()
    (directory / "checkpoints/broken/config.json").write_text("{")
    with start_app(directory) as server:
        yield server
        assert "Traceback" not in server.read_log(), server.read_log()


@pytest.fixture
def new_model_directory(server):
    """The directory for a model named `new`, which is deleted after the test."""
    directory = server.directory / "checkpoints/new"
    yield directory
    shutil.rmtree(directory, ignore_errors=True)


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive its tests
def context():
    with start_chromium() as chromium:
        yield chromium.new_context(permissions=CLIPBOARD_PERMISSIONS)


@contextmanager
def open_checked_page(context, server):
    """A blank page. A console error or a request to another host fails the test."""
    page, errors = context.new_page(), []

    def check_message(message):
        is_injected_failure = "net::ERR_CONNECTION_REFUSED" in message.text
        if message.type == "error" and not is_injected_failure:
            errors.append(message.text)

    prefixes = (f"{server.url}/", "data:", "blob:")
    page.on("pageerror", errors.append)
    page.on("console", check_message)
    page.on("request", lambda request: request.url.startswith(prefixes) or errors.append(request))
    try:
        yield page
    finally:
        page.close()
    assert not errors, errors


@pytest.fixture
def blank_page(context, server):
    with open_checked_page(context, server) as page:
        yield page


@pytest.fixture
def page(blank_page, server):
    """The page with its first result."""
    blank_page.goto(server.url)
    blank_page.wait_for_selector("#heatmap table")
    return blank_page
