"""Which repositories `s2s deploy` and `s2s push` make private."""

# ruff: noqa: F811 (pytest passes the imported fixture by its name)

import shutil

import pytest
from fake_hub import Repo, hub  # noqa: F401

from s2s.cli import main
from s2s.hub import deploy
from s2s.hub.repository import MARKER_FILE
from s2s.serialization.bundled import find_bundled_models, is_bundled_model
from s2s.serialization.checkpoint import list_shared_files

REPO_KEYS = {"deploy": "spaces/me/demo", "push": "models/me/demo"}


@pytest.fixture(params=REPO_KEYS)
def command(request, monkeypatch):
    monkeypatch.setattr(deploy, "POLL_INTERVAL_SECONDS", 0.001)
    return request.param


def create_repo(server, command, private):
    server.repos[REPO_KEYS[command]] = repo = Repo(dict(MARKER_FILE), private=private)
    return repo


@pytest.mark.parametrize(
    ("is_user_model", "initial", "options", "expected"),
    [
        (True, None, [], "private"),
        (True, None, ["--public"], "public"),
        (True, None, ["--private"], "private"),
        (True, "private", [], "private"),
        (True, "private", ["--public"], "public"),
        (True, "public", ["--public"], "public"),
        (True, "public", ["--private"], "private"),
        (False, None, [], "public"),
        (False, None, ["--private"], "private"),
        (False, "private", [], "private"),
        (False, "public", [], "public"),
    ],
)
def test_visibility_is_set_and_reported(
    hub, tiny_checkpoint, capsys, command, is_user_model, initial, options, expected
):
    if initial:
        create_repo(hub, command, private=initial == "private")
    model = str(tiny_checkpoint) if is_user_model else "plain"
    assert main([command, "me/demo", "--model", model, *options]) == 0
    assert hub.repos[REPO_KEYS[command]].private == (expected == "private")
    assert f"me/demo is {expected}" in capsys.readouterr().err


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_user_model_is_not_uploaded_to_existing_public_repository(
    hub, tiny_checkpoint, capsys, command, options
):
    repo = create_repo(hub, command, private=False)
    assert main([command, "me/demo", "--model", str(tiny_checkpoint), *options]) == 1
    assert "pass --public" in capsys.readouterr().err
    assert (repo.files, repo.private) == (MARKER_FILE, False)
    assert not any(hub.request_bodies)


def test_nothing_is_uploaded_if_making_repository_private_fails(hub, tiny_checkpoint, command):
    repo = create_repo(hub, command, private=False)
    hub.errors["settings"] = 403, "No permission"
    assert main([command, "me/demo", "--model", str(tiny_checkpoint), "--private"]) == 1
    assert (repo.files, hub.blobs) == (MARKER_FILE, {})


def test_repository_stays_private_if_public_upload_fails(hub, tiny_checkpoint, command):
    repo = create_repo(hub, command, private=True)
    hub.errors["commit"] = 400, "Invalid commit"
    assert main([command, "me/demo", "--model", str(tiny_checkpoint), "--public"]) == 1
    assert repo.private


def test_public_and_private_are_mutually_exclusive(hub, command):
    with pytest.raises(SystemExit, match="2"):
        main([command, "me/demo", "--public", "--private"])


@pytest.mark.parametrize("name", find_bundled_models())
def test_checksum_file_lists_bundled_weights(name):
    assert is_bundled_model(find_bundled_models()[name]), (
        "run: git ls-files 'checkpoints/*.safetensors' | xargs sha256sum "
        "> s2s/serialization/bundled-weights.sha256"
    )


def test_copy_is_bundled_until_any_shared_file_changes(tmp_path):
    copy = shutil.copytree(find_bundled_models()["plain"], tmp_path / "copy")
    for path in list_shared_files(copy):
        assert is_bundled_model(copy)
        content = path.read_bytes()
        path.write_bytes(content + b" ")
        assert not is_bundled_model(copy), path.name
        path.write_bytes(content)
