import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import s2s
from s2s.config import ARCHITECTURES
from s2s.serialization import checkpoint

BUNDLED = Path(__file__).parent.parent / "checkpoints"


@pytest.fixture
def directory(tiny_checkpoint, tmp_path):
    return Path(shutil.copytree(tiny_checkpoint, tmp_path / "model"))


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_checkpoint_round_trips(arch, tmp_path):
    model = s2s.load(BUNDLED / arch)
    for name, content in checkpoint.export_model_files(model).items():
        (tmp_path / name).write_bytes(content)
    reloaded = s2s.load(tmp_path)
    assert reloaded.config == model.config
    torch.testing.assert_close(
        reloaded.network.state_dict(), model.network.state_dict(), atol=0, rtol=0
    )
    text = "Zorvane bought a red car."
    assert s2s.evaluate(reloaded, text).to_dict() == s2s.evaluate(model, text).to_dict()


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_loaded_network_is_an_ordinary_module(arch, tmp_path):
    model, text = s2s.load(BUNDLED / arch), "She bought a red car."
    network, calls = model.network, []
    saved = checkpoint.read_weights(model.directory, model.config)
    assert network.state_dict().keys() == dict(network.named_parameters()).keys() == saved.keys()

    layers = [module for module in network.modules() if list(module.parameters(recurse=False))]
    hooks = [
        layer.register_forward_hook(lambda module, *_: calls.append(module)) for layer in layers
    ]
    (sentence,) = s2s.evaluate(model, text).sentences
    assert set(calls) == set(layers)
    for hook in hooks:
        hook.remove()

    source, target = torch.tensor([sentence.source.ids]), torch.tensor([sentence.target.ids])
    loss = torch.nn.functional.cross_entropy(network(source, target)[0], target[0], reduction="sum")
    assert loss.item() == pytest.approx(-np.log(sentence.piece_probabilities).sum(), abs=1e-3)
    loss.backward()
    assert all(parameter.grad.any() for parameter in network.parameters())

    torch.save(network, tmp_path / "network.pt")
    copy = torch.load(tmp_path / "network.pt", weights_only=False)
    assert torch.equal(copy(source, target), network(source, target))

    with torch.no_grad():
        network.source_embedding.weight.zero_()
    assert s2s.evaluate(model, text).text != sentence.text


def test_zeroing_bahdanaus_scores_makes_its_attention_uniform():
    model = s2s.load(BUNDLED / "bahdanau")
    torch.nn.init.zeros_(model.network.v.weight)
    attention = s2s.evaluate(model, "I am here.").sentences[0].piece_attention
    np.testing.assert_allclose(attention, 1 / attention.shape[1], rtol=1e-5)


def test_the_bundled_models_stay_within_their_size_limits():
    sizes = {
        arch: sum(path.stat().st_size for path in checkpoint.list_shared_files(BUNDLED / arch))
        for arch in ARCHITECTURES
    }
    assert sum(sizes.values()) < 60e6
    assert sizes.pop("default") <= 36e6
    assert max(sizes.values()) <= 4e6


@pytest.mark.parametrize("name", ["scores.json", "history.json", "examples.json"])
def test_a_broken_optional_file_is_named_and_the_model_loads(directory, name):
    (directory / name).write_text("[1]")
    (warning,) = s2s.load(directory).warnings
    assert warning.startswith(f"{name} is damaged")


def edit_config(directory, change):
    config = json.loads((directory / "config.json").read_text())
    change(config)
    (directory / "config.json").write_text(json.dumps(config))


def flip_a_weight(directory):
    content = bytearray((directory / "model.safetensors").read_bytes())
    content[-9] ^= 1
    (directory / "model.safetensors").write_bytes(content)


POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / "model.safetensors").unlink(), "model.safetensors is missing"),
        (lambda f: (f / "target.model").unlink(), "target.model is missing"),
        (lambda f: (f / "model.safetensors").write_text(POINTER), "git lfs pull"),
        (lambda f: (f / "source.model").write_text(POINTER), "git lfs pull"),
        (lambda f: (f / "model.safetensors").write_bytes(b"\1" * 99), "safetensors is damaged"),
        (flip_a_weight, "checksum"),
        (lambda f: (f / "source.model").write_bytes(b"junk"), "damaged"),
        (lambda f: (f / "config.json").write_text("{"), "config.json is damaged"),
        (lambda f: edit_config(f, lambda c: c["network"].update(dropout="x")), "dropout"),
        (lambda f: shutil.copy(BUNDLED / "plain" / "target.model", f), "another tokenizer"),
        (lambda f: edit_config(f, lambda c: c.update(format_version=3)), "format 3"),
        (lambda f: edit_config(f, lambda c: c["network"].update(hidden_size=8)), "does not fit"),
        (lambda f: edit_config(f, lambda c: c["network"].update(arch="x")), "unknown architecture"),
    ],
)
def test_a_bad_checkpoint_gives_one_line_with_the_cause(directory, damage, cause, capfd):
    damage(directory)
    with pytest.raises(s2s.S2SError, match=cause) as error:
        s2s.load(directory)
    assert "\n" not in str(error.value)
    assert capfd.readouterr().err == ""


def test_line_ends_changed_by_git_do_not_damage_a_model(directory):
    for path in directory.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert s2s.load(directory).scores
