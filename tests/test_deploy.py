"""`s2s deploy`, with the real client against a fake Hub."""

# ruff: noqa: F811 (pytest passes the imported fixture by its name)

import hashlib
import os
import re
import shutil
import subprocess
import sys

import pytest
from fake_hub import Repo, hub  # noqa: F401
from huggingface_hub import SpaceCard
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from s2s.cli import main
from s2s.hub import deploy
from s2s.hub.repository import MARKER_PATH
from s2s.hub.space_requirements import LOCK_FILE, read_requirements
from s2s.serialization import bundled

SPACE = "spaces/me/demo"
SECRET = "Something of my own."


@pytest.fixture(autouse=True)
def project(tiny_checkpoint, tmp_path, monkeypatch):
    """A clone with two bundled models, a user's model, and files that must not be uploaded."""
    project = tmp_path / "project"
    for name in ("default", "lstm", "my model"):
        directory = shutil.copytree(tiny_checkpoint, project / "checkpoints" / name)
        (directory / "examples.json").write_text(f'["{SECRET}"]')
        (directory / "training").mkdir(exist_ok=True)
        (directory / "training/state.pt").write_text(SECRET)
    for name in (".env", ".gitignore", "corpus.tsv"):
        (project / name).write_text(SECRET)
    monkeypatch.chdir(project)
    (project / "checkpoints/my model/README.md").write_text("---\ntags: [mine]\n---\n")
    weights = (tiny_checkpoint / "model.safetensors").read_bytes()
    (tmp_path / "checksums").write_text(hashlib.sha256(weights).hexdigest())
    monkeypatch.setattr(bundled, "CHECKSUM_FILE", tmp_path / "checksums")
    monkeypatch.setattr(bundled, "PROJECT_DIRECTORY", project)
    monkeypatch.setattr(deploy, "POLL_INTERVAL_SECONDS", 0.001)
    return project


def run_deploy(*options):
    return main(["deploy", "me/demo", *map(str, options)])


def get_model_names(files):
    return {path.split("/")[1] for path in files if path.startswith("checkpoints/")}


def read_tree(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


def get_error_line(capsys):
    output = capsys.readouterr()
    (line,) = [line for line in output.err.splitlines() if line and "%|" not in line]
    assert not output.out
    return line


def test_first_deploy_uploads_only_allowlisted_files(hub, capsys, tmp_path):
    assert run_deploy() == 0
    assert capsys.readouterr().out == f"{hub.url}/{SPACE}\n"
    space = hub.repos[SPACE]
    assert hub.requests.count("commit") == 1
    assert hub.requests.index("validate") < hub.requests.index("create")
    assert (space.private, space.hardware) == (False, "cpu-basic")
    assert get_model_names(space.files) == {"default", "lstm"}
    assert {path.split("/")[0] for path in space.files} == {
        *("app.py", "s2s", "checkpoints", "requirements.txt", "README.md", "LICENSE"),
        *(MARKER_PATH, ".gitattributes"),
    }
    for secret in (SECRET, str(tmp_path)):
        assert not [path for path, content in space.files.items() if secret.encode() in content]


def test_dry_run_matches_upload_and_makes_no_request(hub, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        assert run_deploy("--dry-run", tmp_path / "space") == 0
    assert not hub.requests
    run_deploy()
    del hub.repos[SPACE].files[".gitattributes"]
    assert read_tree(tmp_path / "space") == hub.repos[SPACE].files


def test_dry_run_overwrites_nothing(project, capsys):
    before = read_tree(project)
    assert run_deploy("--dry-run", project) == 1
    assert "new or empty directory" in get_error_line(capsys)
    assert read_tree(project) == before


def test_update_deletes_stale_files_and_keeps_unmanaged_files(hub):
    run_deploy()
    files = hub.repos[SPACE].files
    files |= {"s2s/old.py": b"", "notes.md": b"mine"}
    assert run_deploy("--model", "my model", "--public") == 0
    assert get_model_names(files) == {"my-model"}
    assert "s2s/old.py" not in files
    assert {"notes.md", ".gitattributes"} <= set(files)
    assert hub.requests.count("commit") == 2


def test_unchanged_files_create_no_commit(hub):
    run_deploy()
    assert run_deploy() == 0
    assert hub.requests.count("commit") == 1


def test_update_keeps_hardware_and_visibility(hub):
    run_deploy("--private", "--hardware", "zero-a10g")
    assert run_deploy() == 0
    assert (hub.repos[SPACE].private, hub.repos[SPACE].hardware) == (True, "zero-a10g")
    assert hub.requests.count("commit") == 1


def test_hardware_and_private_options_apply_before_upload(hub):
    run_deploy()
    hub.requests.clear()
    assert run_deploy("--private", "--hardware", "zero-a10g") == 0
    assert (hub.repos[SPACE].private, hub.repos[SPACE].hardware) == (True, "zero-a10g")
    assert hub.requests.index("settings") < hub.requests.index("preupload")


@pytest.mark.parametrize(("stage", "log"), [("BUILD_ERROR", "build"), ("RUNTIME_ERROR", "run")])
def test_failure_is_reported_while_previous_build_is_running(hub, capsys, stage, log):
    run_deploy()
    capsys.readouterr()
    hub.final_build_stage, hub.logs[log] = stage, [f"line {number}." for number in range(100)]
    assert run_deploy("--model", "lstm") == 1
    output = capsys.readouterr()
    assert not output.out
    assert "line 99." in output.err
    assert "line 1." not in output.err
    assert stage in output.err.splitlines()[-1]


def test_failure_without_commit_hash_is_reported(hub, capsys, monkeypatch):
    monkeypatch.setattr(deploy, "BUILD_START_TIMEOUT_SECONDS", 0.3)
    hub.final_build_stage, hub.build_reports_commit = "CONFIG_ERROR", False
    assert run_deploy() == 1
    assert "not running" in capsys.readouterr().err


def test_build_timeout_is_reported(hub, capsys, monkeypatch):
    monkeypatch.setattr(deploy, "BUILD_TIMEOUT_SECONDS", 0.1)
    hub.final_build_stage = "BUILDING"
    assert run_deploy() == 1
    assert "uploaded but not built" in capsys.readouterr().err


@pytest.mark.parametrize("files", [{"app.py": b"mine"}, {"README.md": b"mine"}])
def test_unmanaged_space_is_not_overwritten(hub, capsys, files):
    hub.repos[SPACE] = space = Repo(dict(files), commit_count=2)
    assert run_deploy("--private") == 1
    assert "--force" in get_error_line(capsys)
    assert (space.files, space.private) == (files, False)


def test_force_overwrites_despite_gitignore(hub):
    hub.repos[SPACE] = space = Repo({"app.py": b"mine", ".gitignore": b"*.safetensors"})
    assert run_deploy("--force") == 0
    assert space.files["app.py"] != b"mine"
    assert "checkpoints/default/model.safetensors" in space.files


@pytest.mark.parametrize("step", ["blob", "commit"])
def test_interrupted_first_deploy_can_be_retried(hub, capsys, step):
    hub.errors[step] = 400, "broken"
    assert run_deploy() == 1
    assert get_error_line(capsys).startswith("s2s: ")
    hub.errors.clear()
    assert run_deploy() == 0


@pytest.mark.parametrize(
    ("token", "errors", "expected"),
    [
        ("", {}, "no Hugging Face token; run `hf auth login`"),
        ("hf_revoked", {}, "rejected the token; run `hf auth login`"),
        ("hf_read", {}, "read-only; run `hf auth login`"),
        ("hf_write", {"create": (402, "Subscribe")}, "paid plan (Subscribe); a free account"),
        ("hf_write", {"create": (403, "Subscribe")}, "--hardware zero-a10g"),
        ("hf_write", {"create": (403, "No rights")}, "(No rights); use a token with write access"),
        ("hf_write", {"validate": (400, "bad\ncolorFrom")}, "colorFrom"),
        ("hf_write", {"whoami": (429, "Slow down")}, "rate limit"),
        ("hf_write", {"create": (429, "Slow down")}, "rate limit"),
        ("hf_write", {"whoami": (500, "Oops")}, "(Oops); try again"),
    ],
)
def test_hub_error_prints_one_line_and_creates_nothing(
    hub, capsys, monkeypatch, token, errors, expected
):
    monkeypatch.setenv("HF_TOKEN", token)
    hub.errors = errors
    assert run_deploy() == 1
    assert expected in get_error_line(capsys)
    assert not hub.repos


def test_unreachable_hub_is_reported(hub, capsys):
    hub.stop()
    assert run_deploy() == 1
    assert "cannot reach the Hub" in get_error_line(capsys)


def test_damaged_model_fails_before_any_request(hub, project, capsys):
    (project / "checkpoints/lstm/model.safetensors").write_text("damaged")
    assert run_deploy() == 1
    assert "lstm" in get_error_line(capsys)
    assert not hub.requests


def test_unknown_hardware_creates_nothing(hub, capsys):
    assert run_deploy("--hardware", "zerogpu") == 1
    assert "zero-a10g" in get_error_line(capsys)
    assert not hub.repos


@pytest.mark.parametrize(
    "name", ["demo", "me/de mo", "a/b/c", "me/a--b", "me/é", "me/a.git", "me/" + "x" * 100]
)
def test_invalid_repo_id_is_rejected(name, tmp_path):
    with pytest.raises(SystemExit, match="2"):
        main(["deploy", name, "--dry-run", str(tmp_path / "space")])


def test_card_metadata_is_valid(tmp_path):
    run_deploy("--dry-run", tmp_path / "space")
    card = SpaceCard.load(tmp_path / "space/README.md").data
    assert (card.sdk, card.sdk_version) == (
        "gradio",
        read_requirements(LOCK_FILE)["gradio"].partition("==")[2],
    )
    assert (card.app_file, card.python_version) == ("app.py", "3.12")
    assert len(card.short_description) <= 60
    colors = {"red", "yellow", "green", "blue", "indigo", "purple", "pink", "gray"}
    assert {card.colorFrom, card.colorTo} <= colors


def parse_requirements(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith(("#", "--"))]
    return {canonicalize_name(item.name): item.specifier for item in map(Requirement, lines)}


def test_lock_file_satisfies_requirements():
    locked = parse_requirements(LOCK_FILE)
    required = parse_requirements(bundled.PACKAGE_DIRECTORY.parent / "requirements.txt")
    for name, specifier in required.items():
        assert name in locked, "run scripts/lock_space_requirements.sh"
        (pin,) = locked[name]
        assert pin.version in specifier, "run scripts/lock_space_requirements.sh"


@pytest.mark.parametrize("hardware", ["cpu-basic", "t4-small", "zero-a10g"])
def test_requirements_are_exact_and_match_hardware(tmp_path, hardware):
    run_deploy("--dry-run", tmp_path / "space", "--hardware", hardware)
    path = tmp_path / "space/requirements.txt"
    requirements = parse_requirements(path)
    if hardware == "zero-a10g":
        assert not requirements.pop("torch")
        assert not requirements.pop("spaces")
        assert "--extra-index-url" not in path.read_text()
    else:
        assert re.fullmatch(r"==\d+\.\d+\.\d+\+cpu", str(requirements["torch"]))
        assert "--extra-index-url https://download.pytorch.org/whl/cpu" in path.read_text()
    assert all(re.fullmatch(r"==\d[\w.+]*", str(pin)) for pin in requirements.values())
    assert {"numpy", "sentencepiece", "fastapi"} <= set(requirements)
    assert not [name for name in requirements if name == "gradio" or name.startswith("nvidia")]
    assert "2.12.5" in requirements["pydantic"]  # the maximum for the builder's gradio[mcp]


def test_space_inherits_license_and_credits(project, tmp_path):
    for name, license_id in [("default", "cc-by-sa-4.0"), ("lstm", "cc-by-2.0")]:
        card = f"---\nlicense: {license_id}\n---\n## Data and licence\n\nCredits of {name}.\n"
        (project / "checkpoints" / name / "README.md").write_text(card)
    run_deploy("--dry-run", tmp_path / "space")
    card = SpaceCard.load(tmp_path / "space/README.md")
    assert card.data.license == "cc-by-sa-4.0"
    assert "`default`\n\nLicence: cc-by-sa-4.0.\n\nCredits of default." in card.text
    assert "`lstm`\n\nLicence: cc-by-2.0.\n\nCredits of lstm." in card.text


def test_space_declares_no_license_if_its_model_has_none(tmp_path):
    run_deploy("--dry-run", tmp_path / "space", "--model", "my model")
    assert SpaceCard.load(tmp_path / "space/README.md").data.license is None


def test_user_model_at_bundled_path_is_private(hub, project):
    bundled.CHECKSUM_FILE.write_text("0" * 64)  # as if checkpoints/default had been retrained
    assert run_deploy() == 0
    assert hub.repos[SPACE].private


def test_dry_run_reports_visibility(tmp_path, capsys):
    run_deploy("--dry-run", tmp_path / "space", "--model", "my model")
    assert "would be private" in capsys.readouterr().err


def test_uploaded_app_selects_model_and_declares_gpu_function(tmp_path):
    space = tmp_path / "space"
    run_deploy("--dry-run", space, "--model", "my model", "--hardware", "zero-a10g")
    # Only ZeroGPU has the real `spaces`. Gradio would import the stub too, so it removes itself.
    code = """
import sys, types
def GPU(function):
    print("torch" in sys.modules)
    del sys.modules["spaces"]
sys.modules["spaces"] = types.SimpleNamespace(GPU=GPU)
import app, gradio, s2s
print(app.options.model, isinstance(app.demo, gradio.Blocks), s2s.__file__)
"""
    environment = {name: value for name, value in os.environ.items() if name != "S2S_MODEL"}
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=space, env=environment, capture_output=True, text=True
    )
    assert result.stdout == f"False\nmy-model True {space / 's2s/__init__.py'}\n", result.stderr
