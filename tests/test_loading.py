"""Resolving a model name to a directory."""

# ruff: noqa: F811 (pytest passes the imported fixture by its name)

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fake_hub import hub  # noqa: F401

from s2s.errors import S2SError
from s2s.serialization import bundled, checkpoint
from s2s.serialization.loading import find_model, list_models, load


def create_file(directory, name="config.json"):
    (directory / name).parent.mkdir(parents=True, exist_ok=True)
    (directory / name).write_text("{")
    return directory


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An installation that bundles `default` and `lstm`, used from an empty working directory."""
    for name in ("default", "lstm", "not-bundled"):
        create_file(tmp_path / "project/checkpoints" / name)
    monkeypatch.setattr(bundled, "PROJECT_DIRECTORY", tmp_path / "project")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "project"


def test_lookup_order_is_path_then_checkpoints_then_bundled(project):
    assert find_model("lstm") == project / "checkpoints/lstm"
    for directory in ("checkpoints/lstm", "lstm"):
        assert create_file(Path.cwd() / directory) == find_model("lstm")


def test_unrelated_directory_does_not_shadow_model(project):
    create_file(Path("lstm"), "notes.txt")
    assert find_model("lstm") == project / "checkpoints/lstm"


def test_list_models_returns_default_first_and_skips_other_entries():
    create_file(Path("checkpoints/a-damaged-one"), "model.safetensors")
    create_file(Path("checkpoints/.hidden"))
    create_file(Path("checkpoints/just-started"), "training/state.pt")
    create_file(Path("checkpoints/just-started"), ".config.json.partial")
    create_file(Path("checkpoints"), "notes.txt")
    assert list(list_models()) == ["default", "lstm", "a-damaged-one"]


@pytest.mark.parametrize(
    "name",
    [
        "defualt",
        "",
        "checkpoints/defualt",
        "runs/frist",
        "./me/model",
        "me/model/",
        "/me/model",
        "~/me-model",
        "~nobody-at-all/model",
        "a/b/c",
        Path("me/model"),
    ],
)
def test_mistyped_path_fails_without_hub_request(name, hub):
    Path("runs").mkdir()
    with pytest.raises(S2SError, match=r"no model directory .*default, lstm"):
        load(name)
    assert not hub.requests


def test_file_path_is_rejected():
    create_file(Path("mine"))
    with pytest.raises(S2SError, match="is a file; a model is a directory, such as mine"):
        load("mine/config.json")


def test_working_directory_loads_with_its_directory_name(tiny_checkpoint, monkeypatch):
    monkeypatch.chdir(shutil.copytree(tiny_checkpoint, "mine"))
    assert load(".").name == "mine"


@pytest.mark.parametrize("optimize", [False, True])
def test_optimize_is_passed_through(tiny_checkpoint, monkeypatch, optimize):
    optimized_networks = []
    monkeypatch.setattr(checkpoint, "optimize_network", optimized_networks.append)
    model = load(tiny_checkpoint, optimize=True) if optimize else load(tiny_checkpoint)
    assert optimized_networks == ([model.network] if optimize else [])


def test_device_is_passed_through(tiny_checkpoint):
    with pytest.raises(S2SError, match="no CUDA device 99"):
        load(tiny_checkpoint, device="cuda:99")


def test_finding_a_local_model_imports_no_heavy_library():
    code = (
        "import sys, s2s.serialization.loading as loading; loading.find_model('.');"
        "print({'torch', 'huggingface_hub'} & set(sys.modules))"
    )
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=bundled.PACKAGE_DIRECTORY.parent,
        capture_output=True,
        text=True,
    )
    assert result.stdout == "set()\n", result.stderr
