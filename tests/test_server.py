"""The app's endpoints and commands, without a browser."""

import base64
import json
import os
import random
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from browser import ROOT, EndpointError, create_user_model
from gradio_client import Client

import s2s
from s2s.cli import build_parser, main
from s2s.config import MAX_CHARACTERS
from s2s.ui.actions import ACTIONS
from s2s.ui.page import MAX_REQUEST_BYTES
from s2s.ui.registry import ModelRegistry

pytest_plugins = ["browser"]

CAR_SENTENCE = "She bought a red car."


@pytest.fixture(scope="module")
def valid_requests(server):
    """A valid request for each of the page's endpoints."""
    response = server.call_action("translate_text", model="default", text=CAR_SENTENCE)
    sentence = {"model": "default", "version": response["model"]["version"]}
    sentence |= {"source_text": CAR_SENTENCE, "continues": False}
    edits = [
        {"kind": "block", "index": 1},
        {"kind": "force", "text": "Elle dort."},
        {"kind": "replace", "index": 0, "original": "Elle", "word": "Il", "ids": [500]},
    ]
    prefix_ids = response["sentences"][0]["target"]["ids"][:1]
    current = {"word": "a", "probability": 0.5, "ids": [500]}
    return {
        "list_models": {},
        "get_model": {"model": "default"},
        "translate_text": {"model": "default", "text": CAR_SENTENCE},
        "get_report": {"model": "mine"},
        "apply_edits": sentence | {"edits": edits},
        "list_candidates": sentence | {"edits": edits},
        "list_alternatives": sentence
        | {"prefix_ids": prefix_ids, "blocked": [], "current": current},
        "export_heatmap": {
            "file_format": "csv",
            "source_language": "English",
            "target_language": "French",
            "columns": ["red", "car"],
            "rows": ["voiture"],
            "weights": [[0, 1]],
            "blocked_columns": [0],
        },
    }


def test_translate_endpoint_matches_the_command(server, capsys):
    text = f"{CAR_SENTENCE} It is fast."
    client = Client(server.url, verbose=False, analytics_enabled=False)
    response = client.predict(text, api_name="/translate")
    client.close()
    assert response == server.call_translate(text)
    assert "voiture" in response["text"]
    assert main(["translate", "--json", text]) == 0
    expected = json.loads(capsys.readouterr().out)
    assert response["text"] == expected["text"]
    for sentence, expected_sentence in zip(
        response["sentences"], expected["sentences"], strict=True
    ):
        for key in ("attention", "confidence"):  # rounding depends on the batch
            assert np.allclose(sentence.pop(key), expected_sentence.pop(key), atol=2e-3)
        assert sentence == expected_sentence


def test_only_translate_is_documented(server):
    assert list(server.http.get("/gradio_api/info").json()["named_endpoints"]) == ["/translate"]


def test_response_has_the_attention_of_its_translation(server, default_model):
    response = server.call_action("translate_text", model="default", text=CAR_SENTENCE)
    (sentence,) = response["sentences"]
    forced = s2s.restore(default_model, CAR_SENTENCE, sentence["target"]["ids"])
    assert sentence["target"]["text"] == forced.text
    assert np.allclose(sentence["attention"], forced.attention, atol=0.03)


@pytest.mark.parametrize("data", [[], [None], [7], [["a"]], [{"path": "app.py"}], ["a", "b"]])
def test_anything_but_one_string_is_rejected(server, data):
    with pytest.raises(EndpointError, match="one argument, a string"):
        server.call_translate(*data)
    response = server.http.post("/gradio_api/run/translate_text", json={"data": data})
    assert "one argument, a string" in response.json()["error"]


def test_long_text_is_rejected(server, valid_requests):
    text = "a" * (MAX_CHARACTERS + 1)
    with pytest.raises(EndpointError, match="5,000"):
        server.call_action("translate_text", model="default", text=text)
    edits = [{"kind": "force", "text": text}]
    with pytest.raises(EndpointError, match="5,000"):
        server.call_action("apply_edits", **valid_requests["apply_edits"] | {"edits": edits})
    with pytest.raises(EndpointError, match="5,000"):
        server.call_translate(text)
    body = {"data": ["a" * MAX_REQUEST_BYTES]}
    assert server.http.post("/gradio_api/call/translate", json=body).status_code == 413


def test_lone_surrogate_is_dropped(server):
    response = server.call_translate("a red \ud83d car")
    assert response["sentences"][0]["source"] == "a red car"
    assert response == server.call_translate("a red car")


def test_every_argument_of_every_endpoint_is_validated(server, valid_requests):
    assert set(valid_requests) == set(ACTIONS)
    for action, request in valid_requests.items():
        assert server.call_action(action, **request)
        overrides = [{name: value} for name in request for value in (None, 1.5)]
        for override in [*overrides, {"extra": 1}]:
            with pytest.raises(EndpointError, match=next(iter(override))):
                server.call_action(action, **request | override)


def test_fuzzed_request_gets_a_response_or_an_error_message(server, valid_requests):
    rng = random.Random(0)
    values = ["", "…", -1, 0, 99, 2**70, True, [], [0], [-1], [10**6], [5] * 999, {}, ["a"], [[]]]
    error_count = 0
    for _ in range(120):
        action = rng.choice(
            ["apply_edits", "list_candidates", "list_alternatives", "export_heatmap"]
        )
        request = json.loads(json.dumps(valid_requests[action]))
        fields = rng.choice([request, *request.get("edits", [])])
        fields[rng.choice(list(fields))] = rng.choice(values)
        try:
            server.call_action(action, **request)  # a crash raises HTTPStatusError
        except EndpointError:
            error_count += 1
    assert 80 < error_count < 120


def test_request_for_an_older_model_version_is_rejected(server, valid_requests):
    with pytest.raises(EndpointError, match="has changed"):
        request = valid_requests["list_alternatives"] | {"version": "0"}
        server.call_action("list_alternatives", **request)


def test_request_can_name_only_a_listed_model(server):
    path = server.directory / "checkpoints/mine"
    for name in (str(path), "checkpoints/mine", "mine/", "../checkpoints/mine", "owner/name", ""):
        with pytest.raises(EndpointError, match="no model named"):
            server.call_action("get_model", model=name)


def test_load_error_names_the_model_but_not_its_path(server):
    with pytest.raises(EndpointError, match=r"broken cannot be used.*config\.json") as error:
        server.call_action("get_model", model="broken")
    assert str(server.directory) not in str(error.value)


def test_exports_and_uploads_leave_no_file(server, valid_requests):
    request = valid_requests["export_heatmap"] | {"file_format": "png"}
    png = base64.b64decode(server.call_action("export_heatmap", **request)["base64"])
    assert png.startswith(b"\x89PNG")
    assert server.http.post("/gradio_api/upload", files={"files": b"hello"}).is_error
    assert not [path for path in server.list_temporary_files() if path.stat().st_size]


def test_registry_follows_the_disk(tmp_path, monkeypatch, default_model):
    monkeypatch.chdir(tmp_path)
    registry, directory = ModelRegistry(default_model), tmp_path / "checkpoints/new"
    assert registry.get_entry("default").model is default_model
    create_user_model(directory)
    first = registry.get_entry("new")
    assert registry.get_entry("new") is first
    os.utime(directory / "model.safetensors", ns=(0, 0))
    second = registry.get_entry("new")
    assert second.model is not first.model
    assert second.version != first.version
    shutil.rmtree(directory)
    with pytest.raises(s2s.S2SError, match="no model named"):
        registry.get_entry("new")


def test_served_model_does_not_shadow_a_listed_model_of_the_same_name(tmp_path):
    create_user_model(tmp_path / "default")
    registry = ModelRegistry(s2s.load(tmp_path / "default"))
    assert list(registry.list_directories())[:2] == ["default (served)", "default"]
    shutil.rmtree(tmp_path / "default")
    assert registry.get_entry("default (served)").model.config.source_language == "German"


def test_environment_variable_sets_the_default_model(monkeypatch):
    monkeypatch.setenv("S2S_MODEL", "mine")
    assert build_parser().parse_args(["app"]).model == "mine"
    assert build_parser().parse_args(["app", "--model", "plain"]).model == "plain"


def test_importing_app_defines_demo_and_imports_neither_training_nor_matplotlib():
    script = "import app, sys; print(type(app.demo).__name__, *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert output[0] == "Page"
    assert not {"s2s.training", "matplotlib.figure"} & set(output)


def test_busy_port_and_missing_model_each_print_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy_socket:
        assert main(["app", "--port", str(busy_socket.getsockname()[1])]) == 1
    assert main(["app", "--model", "nonesuch"]) == 1
    port_error, model_error = capsys.readouterr().err.splitlines()
    assert "--port" in port_error
    assert "nonesuch" in model_error


def test_plot_saves_the_heatmap_and_prints_the_translation(tmp_path, capsys):
    assert main(["plot", CAR_SENTENCE, "--out", str(tmp_path / "car.svg")]) == 0
    assert "voiture" in capsys.readouterr().out
    assert ">voiture<" in (tmp_path / "car.svg").read_text(encoding="utf-8")
    assert main(["plot", CAR_SENTENCE, "--out", str(tmp_path / "car.gif")]) == 1
    assert ".png, .svg or .pdf" in capsys.readouterr().err
