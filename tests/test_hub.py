"""`s2s push`, and loading by Hub id, with the real client against a fake Hub."""

# ruff: noqa: F811 (pytest passes the imported fixture by its name)

import shutil
import time

import pytest
from fake_hub import Repo, hub  # noqa: F401

import s2s
from s2s.cli import main
from s2s.hub.repository import MARKER_PATH
from s2s.serialization.checkpoint import list_shared_files


@pytest.fixture
def model(tiny_checkpoint, tmp_path):
    directory = shutil.copytree(tiny_checkpoint, tmp_path / "mine")
    (directory / "README.md").write_text("---\nlicense: mit\n---\nA card\n")
    (directory / "examples.json").write_text('["A sentence of my own."]')
    (directory / "training").mkdir(exist_ok=True)
    (directory / "training/state.pt").write_text("A sentence of my own.")
    return directory


def run_push(model, *options):
    return main(["push", "me/mine", "--model", str(model), *options])


def test_push_uploads_shared_files_in_one_commit(hub, model, capsys):
    assert run_push(model) == 0
    assert capsys.readouterr().out == f"{hub.url}/me/mine\n"
    files = hub.repos["models/me/mine"].files
    assert set(files) == {
        MARKER_PATH,
        ".gitattributes",
        *(path.name for path in list_shared_files(model)),
    }
    assert files["README.md"].endswith(b"A card\n")
    assert not any(b"of my own" in content for content in files.values())
    assert hub.requests.count("commit") == 1


def test_pushed_model_loads_by_id_online_and_offline(hub, model):
    run_push(model)
    expected = s2s.evaluate(s2s.load(model), "I am here.").sentences[0]
    online = s2s.load("me/mine")
    hub.stop()
    for loaded in (online, s2s.load("me/mine")):
        sentence = s2s.evaluate(loaded, "I am here.").sentences[0]
        assert loaded.name == "me/mine"
        assert sentence.target_words == expected.target_words
        assert (sentence.attention == expected.attention).all()


def test_second_push_deletes_stale_files(hub, model):
    (model / "history.json").write_text("[]")
    run_push(model)
    (model / "history.json").unlink()
    assert run_push(model) == 0
    assert "history.json" not in hub.repos["models/me/mine"].files


def test_only_data_files_are_downloaded(hub, model):
    run_push(model)
    hub.repos["models/me/mine"].files |= {"code.py": b"raise SystemExit", "model.pt": b"pickle"}
    downloaded = {path.name for path in s2s.load("me/mine").directory.iterdir()}
    assert downloaded == {path.name for path in list_shared_files(model)}


def test_incompatible_model_is_rejected_before_downloading_weights(hub, tmp_path):
    hub.repos["models/other/t5"] = Repo({"config.json": b"{}", "model.safetensors": b"huge"})
    with pytest.raises(s2s.S2SError, match="other/t5 is not a model that this s2s reads"):
        s2s.load("other/t5")
    assert not list(tmp_path.rglob("model.safetensors"))


def test_private_model_requires_token(hub, model, monkeypatch):
    run_push(model, "--private")
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(
        s2s.S2SError, match=r"neither a local directory nor a model .*hf auth login"
    ):
        s2s.load("me/mine")


def test_uncached_model_reports_unreachable_hub(hub):
    hub.stop()
    with pytest.raises(s2s.S2SError, match="nor in the cache, and the Hub is unreachable"):
        s2s.load("me/mine")


@pytest.mark.parametrize("token", ["hf_read", ""])
def test_gated_model_is_reported_as_gated(hub, model, monkeypatch, token):
    run_push(model, "--public")
    hub.repos["models/me/mine"].gated = True
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(s2s.S2SError, match=r"^me/mine is gated; request access"):
        s2s.load("me/mine")


@pytest.mark.parametrize("handler", ["info", "tree", "resolve"])
@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ((429, "Slow down"), "rate limit"),
        ((403, "Restricted", "GatedRepo"), "is gated"),
        ((403, "No permission"), "token with read access"),
        ((500, "Internal error"), "request for me/mine failed"),
    ],
)
def test_download_error_reports_its_cause(hub, model, monkeypatch, handler, error, expected):
    run_push(model)
    hub.errors[handler] = error
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # the client's retry delay
    with pytest.raises(s2s.S2SError, match=expected):
        s2s.load("me/mine")


@pytest.mark.parametrize("handler", ["validate", "preupload", "batch", "blob", "commit"])
def test_rate_limit_during_upload_is_reported(hub, model, monkeypatch, capsys, handler):
    hub.errors[handler] = 429, "Slow down"
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    assert run_push(model) == 1
    assert "s2s: the Hub's rate limit" in capsys.readouterr().err


def test_cached_model_loads_despite_rate_limit(hub, model):
    run_push(model)
    directory = s2s.load("me/mine").directory
    hub.errors["info"] = 429, "Slow down"
    assert s2s.load("me/mine").directory == directory


def test_unmanaged_repository_is_not_overwritten(hub, model, capsys):
    hub.repos["models/me/mine"] = repo = Repo({"model.safetensors": b"existing"})
    assert run_push(model) == 1
    assert "--force" in capsys.readouterr().err
    assert repo.files == {"model.safetensors": b"existing"}


def test_invalid_card_creates_no_repository(hub, model, capsys):
    (model / "README.md").write_text("---\nlicense: [\n---\n")
    assert run_push(model) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not hub.repos
