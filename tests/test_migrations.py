"""Checkpoints in format_1/ were saved by commit 7e7719e, and expected.json is its output for them.

Never regenerate them with later code.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import s2s
from s2s.cli import main
from s2s.training.run_directory import RunDirectory

FORMAT_1 = Path(__file__).parent / "format_1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_format_1_checkpoint_computes_what_its_release_did(name):
    (sentence,) = s2s.evaluate(s2s.load(FORMAT_1 / name), "She has a red boat.").sentences
    expected = EXPECTED[name]
    assert sentence.text == expected["text"]
    np.testing.assert_allclose(
        sentence.piece_probabilities, expected["piece_probabilities"], atol=1e-4
    )
    if expected["piece_attention"] is not None:
        np.testing.assert_allclose(sentence.piece_attention, expected["piece_attention"], atol=1e-4)


def test_format_1_scores_and_history_are_read():
    model = s2s.load(FORMAT_1 / "default")
    assert (model.warnings, model.scores[0].sentences, model.history[-1].step) == ((), 36, 250)


def test_an_interrupted_format_1_run_resumes_with_its_optimizer_state(toy_corpus, tmp_path):
    directory = shutil.copytree(FORMAT_1 / "interrupted", tmp_path / "run")
    old = torch.load(directory / "training" / "state.pt", weights_only=True)
    state = RunDirectory(directory).read_state()
    optimizer_states = state["optimizer"]["parameters"]
    assert optimizer_states.keys() == state["network"].keys()
    for name, weight in state["network"].items():
        moments = [x for key, x in optimizer_states[name].items() if key != "step"]
        assert all(moment.shape == weight.shape for moment in moments)
    first_velocity = old["optimizers"][1]["state"][0]["velocity"]
    assert torch.equal(
        optimizer_states["encoder.0.forward_gru.weight_ih_l0"]["velocity"], first_velocity
    )

    old_history = s2s.load(directory).history
    assert main(["train", "--resume", "--out", str(directory), "--data", str(toy_corpus)]) == 0
    model = s2s.load(directory)
    assert model.history[: len(old_history)] == old_history
    # Two points, because a batch of augmented examples doubles the loss of one.
    assert min(p.loss for p in model.history[len(old_history) :][:2]) < 1.5 * old_history[-1].loss
    assert model.history[-1].step == 200
    assert s2s.evaluate(model, "She has a red boat.").text == "Elle a un bateau rouge."
