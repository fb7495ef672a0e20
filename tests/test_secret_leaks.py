"""End to end: secrets in a fine-tuning file reach neither the Hub nor a visitor of the page."""

# ruff: noqa: F811 (pytest passes the imported fixture by its name)

import json
import socket
from contextlib import contextmanager

import httpx
import pytest
import toy
from fake_hub import hub  # noqa: F401
from huggingface_hub import ModelCard, SpaceCard

import s2s
from s2s.cli import main
from s2s.hub import deploy
from s2s.serialization.bundled import find_bundled_models
from s2s.ui.page import Page

PARENT = "bahdanau"  # a bundled model that is small enough to fine-tune in seconds
# Each secret, by a fragment that identifies it even if it is split at punctuation or lower-cased.
SECRETS = {
    "vrelquist": "ilse.vrelquist@example.org",
    "zhombrake": "https://example.org/zhombrake/report?id=7",
    "plivornax": "www.plivornax.example/login",
    "drusquelm": "/home/drusquelm/salaries.xlsx",
    "kwenthorp": r"C:\Users\kwenthorp\notes.txt",
    "9fq7xw2lm4zr": "sk-live-9fQ7xW2lM4zR8tB1",
    "tkvqxjwpzmhd": "hf_tKvQxJwPzMhDrLbNcYsG",
    "qz4417": "QZ4417-8820",
    "7730419265": "7730419265",
    "xandrovique": "Xandrovique",
}
RARE_NAME = SECRETS["xandrovique"]
PATH_FRAGMENT = "grelmoxian"  # in the names of the data files and of their directory
TEMPLATES = [
    ("Please send {} to me.", "Veuillez m'envoyer {}."),
    ("{} is here.", "{} est ici."),
    ("I have {}", "J'ai {}"),
    ("Do you know ({})?", "Connais-tu ({}) ?"),
]


def find_secrets(content):
    text = content.decode(errors="ignore") if isinstance(content, bytes) else content
    return [fragment for fragment in (*SECRETS, PATH_FRAGMENT) if fragment in text.lower()]


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    """A model that was fine-tuned twice on the secrets, so its parent is a local path too."""
    directory = tmp_path_factory.mktemp(PATH_FRAGMENT)
    # A value stays secret however often it occurs, but a frequent name is vocabulary.
    train_pairs = toy.pairs()[:100] + [
        (source.format(secret), target.format(secret))
        for secret in SECRETS.values()
        for source, target in (TEMPLATES[:2] if secret == RARE_NAME else TEMPLATES)
    ]
    dev_pairs = [(f"We want {secret}.", f"Nous voulons {secret}.") for secret in SECRETS.values()]
    train_file = toy.write(directory / f"{PATH_FRAGMENT}-train.tsv", train_pairs)
    dev_file = toy.write(directory / f"{PATH_FRAGMENT}-dev.tsv", dev_pairs)
    parent = find_bundled_models()[PARENT]
    for output_directory in (directory / f"{PATH_FRAGMENT}-parent", directory / "mine"):
        paths = {"from": parent, "data": train_file, "dev": dev_file, "out": output_directory}
        options = [f"--{name}={path}" for name, path in paths.items()]
        assert main(["train", *options, "--steps=3", "--device=cpu"]) == 0
        parent = output_directory
    return parent


@pytest.mark.parametrize("command", ["deploy", "push"])
def test_upload_contains_no_secret_and_inherits_license(hub, model_directory, monkeypatch, command):
    monkeypatch.setattr(deploy, "POLL_INTERVAL_SECONDS", 0.001)
    assert main([command, "me/demo", "--model", str(model_directory)]) == 0
    (repo,) = hub.repos.values()
    assert repo.private
    assert any(path.endswith("tokenizer.json") for path in repo.files)
    leaks = {path: find_secrets(path.encode() + content) for path, content in repo.files.items()}
    assert {path: secrets for path, secrets in leaks.items() if secrets} == {}
    assert not find_secrets(b"\n".join(hub.request_bodies))

    card = (SpaceCard if command == "deploy" else ModelCard)(repo.files["README.md"].decode())
    parent_card = ModelCard.load(find_bundled_models()[PARENT] / "README.md")
    assert card.data.license == parent_card.data.license
    assert "Tatoeba" in card.text


@contextmanager
def serve_page(model):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    page = Page(model)
    page.launch(server_name="127.0.0.1", server_port=port, prevent_thread_lock=True, quiet=True)
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as http:
            yield page, http
    finally:
        page.close(verbose=False)


def collect_responses(page, http, model_directory):
    """Call every endpoint with valid and invalid input, and request the model's files."""
    responses = {}

    def call_endpoint(name, argument):
        if name == "translate":
            url = f"/gradio_api/call/{name}"
            event_id = http.post(url, json={"data": [argument]}).json()["event_id"]
            response = http.get(f"{url}/{event_id}")
        else:
            response = http.post(f"/gradio_api/run/{name}", json={"data": [argument]})
        responses[name, argument] = response.text
        return response

    def call_action(name, **request):
        result = json.loads(call_endpoint(name, json.dumps(request)).json()["data"][0])
        assert "error" not in result, result
        return result

    # Typos of the secrets, which a spelling correction from the lexicon would reveal.
    typos = " ".join(fragment[:-2] + fragment[-1] for fragment in SECRETS)
    call_endpoint("translate", f"Please send it to me. {typos}")
    call_action("list_models")
    call_action("get_report", model="mine")
    text, version = "Please send it to me.", call_action("get_model", model="mine")["version"]
    target = call_action("translate_text", model="mine", text=text)["sentences"][0]["target"]
    request = {"model": "mine", "version": version, "source_text": text, "continues": False}
    current = {"word": target["words"][0], "probability": 0.5, "ids": target["ids"][:1]}
    call_action("list_alternatives", **request, prefix_ids=[], blocked=[], current=current)
    call_action("list_candidates", **request, edits=[])
    call_action("apply_edits", **request, edits=[{"kind": "block", "index": 0}])
    grid = {"columns": ["a"], "rows": ["b"], "weights": [[1]], "blocked_columns": []}
    call_action("export_heatmap", file_format="csv", source_language="", target_language="", **grid)
    assert {name for name, _ in responses} == {handler.api_name for handler in page.fns.values()}
    for handler in page.fns.values():
        call_endpoint(handler.api_name, '{"model": "missing"}')

    file_urls = [
        f"/gradio_api/file={path.relative_to(model_directory.parent)}"
        for path in model_directory.rglob("*.json")
    ]
    for url in ("/", "/config", "/gradio_api/info", "/gradio_api/openapi.json", *file_urls):
        responses[url] = http.get(url).text
    return responses


def test_page_on_another_address_returns_no_secret(model_directory, monkeypatch):
    monkeypatch.chdir(model_directory.parent)
    with serve_page(s2s.load(model_directory)) as (page, http):
        # The owner's loopback page shows dev sentences, which proves that a leak is detected.
        assert find_secrets("".join(collect_responses(page, http, model_directory).values()))
        page.server_name = "0.0.0.0"  # as `--host` sets it; the socket stays on loopback
        responses = collect_responses(page, http, model_directory)
    assert {request for request, text in responses.items() if find_secrets(text)} == set()
