"""A fake Hub on loopback, with the part of the API that s2s uses through the real client."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from huggingface_hub import constants, set_client_factory
from huggingface_hub.utils import _http, httpx

TOKENS = {"hf_write": "write", "hf_read": "read"}
API = r"/api/(?P<repo>(?:models|spaces)/[^/]+/[^/]+)"


@dataclass
class Repo:
    files: dict = field(default_factory=dict)
    private: bool = False
    hardware: str = "cpu-basic"
    gated: bool = False
    commit_count: int = 1
    runtimes: list = field(default_factory=list)  # returned in order; the last one repeats

    @property
    def sha(self):
        return hashlib.sha1(repr((id(self), self.commit_count)).encode()).hexdigest()

    def get_oid(self, path):
        content = self.files[path]
        if is_lfs_path(path):
            return hashlib.sha256(content).hexdigest()
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class HttpError(Exception):
    def __init__(self, status, message, code=""):
        self.response = status, {"error": message}, {"X-Error-Code": code}


def is_lfs_path(path):
    return path.endswith(".safetensors")


class FakeHubServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # by "spaces/OWNER/NAME" or "models/OWNER/NAME"
        self.blobs = {}
        self.requests = []  # the names of the handlers that were called
        self.request_bodies = []
        self.errors = {}  # HttpError arguments by handler name
        self.final_build_stage = "RUNNING"
        self.build_reports_commit = True
        self.logs = {"build": [], "run": []}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    ROUTES = (
        ("GET /api/whoami-v2", "whoami"),
        ("POST /api/validate-yaml", "validate"),
        ("POST /api/repos/create", "create"),
        (f"GET {API}(?:/revision/[^/]+)?", "info"),
        (f"GET {API}/tree/[^/]+", "tree"),
        (f"GET {API}/commits/main", "commits"),
        (f"PUT {API}/settings", "settings"),
        (f"POST {API}/hardware", "hardware"),
        (f"POST {API}/preupload/main", "preupload"),
        (f"POST {API}/commit/main", "commit"),
        (f"GET {API}/runtime", "runtime"),
        (f"GET {API}/logs/(?P<log_type>build|run)", "logs"),
        (r"POST /.*\.git/info/lfs/objects/batch", "batch"),
        ("PUT /blobs/(?P<oid>.+)", "blob"),
        ("(?:GET|HEAD) /(?P<model>[^/]+/[^/]+)/resolve/[^/]+/(?P<path>.+)", "resolve"),
    )

    def handle_request(self):
        self.hub = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.hub.request_bodies.append(self.body)
        try:
            status, content, headers = self.route_request()
        except HttpError as error:
            status, content, headers = error.response
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
            headers["Content-Type"] = "application/json"
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = handle_request

    def log_message(self, *_):
        pass

    def route_request(self):
        request = f"{self.command} {unquote(urlsplit(self.path).path)}"
        for pattern, name in self.ROUTES:
            if match := re.fullmatch(pattern, request):
                self.hub.requests.append(name)
                if name in self.hub.errors:
                    raise HttpError(*self.hub.errors[name])
                arguments = match.groupdict()
                if "repo" in arguments:
                    arguments["repo"] = self.find_repo(arguments["repo"])
                response = getattr(self, f"handle_{name}")(**arguments)
                return response if isinstance(response, tuple) else (200, response, {})
        raise HttpError(404, f"the fake Hub does not serve {request}")

    @property
    def role(self):
        return TOKENS.get(self.headers.get("Authorization", "").removeprefix("Bearer "))

    def find_repo(self, key):
        repo = self.hub.repos.get(key)
        if repo is None or (repo.private and not self.role):
            raise HttpError(404, "Repository not found", "RepoNotFound")
        return repo

    def handle_whoami(self):
        if not self.role:
            raise HttpError(401, "Invalid credentials in Authorization header")
        return {"name": "me", "auth": {"accessToken": {"role": self.role}}}

    def handle_validate(self):
        return {"errors": [], "warnings": []}

    def handle_create(self):
        payload = json.loads(self.body)
        key = f"{payload['type']}s/{payload['organization']}/{payload['name']}"
        if key in self.hub.repos:
            raise HttpError(409, "You already created this repo")
        files = {".gitattributes": b"*.safetensors filter=lfs\n"}
        if payload["type"] == "space":
            files["README.md"] = b"---\nsdk: gradio\n---\n"
        self.hub.repos[key] = Repo(
            files, payload.get("visibility") == "private", payload.get("hardware", "cpu-basic")
        )
        return {"url": f"{self.hub.url}/{key.removeprefix('models/')}"}

    def handle_info(self, repo):
        return {"id": "/".join(self.path.split("/")[3:5]), "sha": repo.sha, "private": repo.private}

    def handle_tree(self, repo):
        return [
            {"type": "file", "path": path, "size": len(content), "oid": repo.get_oid(path)}
            for path, content in repo.files.items()
        ]

    def handle_commits(self, repo):
        commit = {"authors": [], "date": "2026-01-01T00:00:00.000Z", "title": "", "message": ""}
        return [{"id": str(number), **commit} for number in range(repo.commit_count)]

    def handle_settings(self, repo):
        repo.private = json.loads(self.body)["visibility"] == "private"
        return {}

    def handle_hardware(self, repo):
        repo.hardware = json.loads(self.body)["flavor"]
        return {"stage": "BUILDING"}

    def handle_preupload(self, repo):
        payload = json.loads(self.body)
        ignored = payload.get("gitIgnore", repo.files.get(".gitignore", b"").decode()).splitlines()
        files = [
            {
                "path": path,
                "uploadMode": "lfs" if is_lfs_path(path) else "regular",
                "shouldIgnore": any(fnmatch(path, pattern) for pattern in ignored),
                "oid": repo.get_oid(path) if path in repo.files else None,
            }
            for path in (file["path"] for file in payload["files"])
        ]
        return {"files": files}

    def handle_batch(self):
        objects = json.loads(self.body)["objects"]
        for item in objects:
            if item["oid"] not in self.hub.blobs:
                item["actions"] = {"upload": {"href": f"{self.hub.url}/blobs/{item['oid']}"}}
        return {"objects": objects}

    def handle_blob(self, oid):
        self.hub.blobs[oid] = self.body
        return {}

    def handle_commit(self, repo):
        for line in map(json.loads, self.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "file":
                repo.files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                repo.files[value["path"]] = self.hub.blobs[value["oid"]]
            elif key == "deletedFile":
                del repo.files[value["path"]]
        repo.commit_count += 1
        # Like the real Hub, report the previous build for the next two requests.
        previous = repo.runtimes[-1] if repo.runtimes else {"stage": "NO_APP_FILE"}
        final = {"stage": self.hub.final_build_stage}
        if self.hub.build_reports_commit:
            final["sha"] = repo.sha
        repo.runtimes = [previous, previous, {"stage": "BUILDING"}, final]
        return {"commitUrl": f"{self.hub.url}/me/repo/commit/{repo.sha}", "commitOid": repo.sha}

    def handle_runtime(self, repo):
        runtime = repo.runtimes[0] if repo.runtimes else {"stage": "NO_APP_FILE"}
        repo.runtimes = repo.runtimes[1:] or repo.runtimes
        return {**runtime, "hardware": {"requested": repo.hardware}}

    def handle_logs(self, repo, log_type):
        events = (json.dumps({"data": f"{line}\n"}) for line in self.hub.logs[log_type])
        return "".join(f"data: {event}\n\n" for event in events).encode()

    def handle_resolve(self, model, path):
        repo = self.find_repo(f"models/{model}")
        if repo.gated:
            raise HttpError(403 if self.role else 401, "Access is restricted", "GatedRepo")
        if path not in repo.files:
            raise HttpError(404, "Entry not found", "EntryNotFound")
        return 200, repo.files[path], {"X-Repo-Commit": repo.sha, "ETag": f'"{repo.get_oid(path)}"'}


@contextmanager
def start_fake_hub(home):
    """Point this process's client at a new fake Hub, with a write token and a cache in `home`."""
    hub = FakeHubServer()

    def assert_loopback(request):
        assert request.url.host == "127.0.0.1", f"a test requested {request.url}"

    def create_client():
        hooks = {"request": [assert_loopback, _http.hf_request_event_hook]}
        return httpx.Client(event_hooks=hooks, trust_env=False, verify=False)

    # The client reads its environment variables at import, so its constants are set instead.
    settings = {
        "ENDPOINT": hub.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(home / "cache"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_STORED_TOKENS_PATH": str(home / "stored_tokens"),
        "HF_HUB_ETAG_TIMEOUT": constants.DEFAULT_ETAG_TIMEOUT,
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setattr(constants, name, value)
        patch.setenv("HF_TOKEN", "hf_write")
        patch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
        set_client_factory(create_client)
        try:
            yield hub
        finally:
            set_client_factory(_http.default_client_factory)
            hub.stop()


@pytest.fixture
def hub(tmp_path):
    with start_fake_hub(tmp_path / "huggingface") as server:
        yield server
