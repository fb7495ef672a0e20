"""A run that is interrupted, killed, directory of resources or started twice loses nothing."""

import errno
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import toy

import s2s
from s2s.cli import main
from s2s.training.loss import Objective
from s2s.training.run_directory import RunDirectory
from s2s.training.trainer import Trainer

ROOT = Path(__file__).parent.parent


def build_command(corpus, directory, *more, **settings):
    return [
        "train",
        "--data",
        str(corpus),
        "--out",
        str(directory),
        "--device",
        "cpu",
        *toy.flags(**settings),
        *more,
    ]


def read_last_weights(directory):
    return RunDirectory(directory).read_state()["network"]


def run_before_step(monkeypatch, number, action):
    step = Trainer.step

    def step_with_hook(self):
        if self.progress.steps == number:
            action(self)
        return step(self)

    monkeypatch.setattr(Trainer, "step", step_with_hook)


@pytest.fixture
def interrupted_run(toy_corpus, tmp_path, capfd):
    """A run of 3 epochs, stopped by Ctrl-C in the second."""
    with pytest.MonkeyPatch.context() as patch:
        run_before_step(patch, 19, lambda _: signal.raise_signal(signal.SIGINT))
        assert main(build_command(toy_corpus, tmp_path / "m", epochs=3)) == 130
    assert f"--resume --out {tmp_path / 'm'}" in capfd.readouterr().out
    return tmp_path / "m"


def test_a_resumed_run_ends_with_the_weights_of_an_uninterrupted_one(
    interrupted_run, toy_corpus, tmp_path
):
    assert s2s.load(interrupted_run).history
    assert main(["train", "--resume", "--out", str(interrupted_run), "--device", "cpu"]) == 0
    assert main(build_command(toy_corpus, tmp_path / "whole", epochs=3)) == 0
    torch.testing.assert_close(
        read_last_weights(interrupted_run), read_last_weights(tmp_path / "whole"), atol=0, rtol=0
    )
    assert (interrupted_run / "model.safetensors").read_bytes() == (
        tmp_path / "whole/model.safetensors"
    ).read_bytes()


def test_changed_flags_and_pairs_are_applied_or_refused_with_a_message(
    interrupted_run, tmp_path, capfd
):
    resume = ["train", "--resume", "--out", str(interrupted_run)]
    assert main([*resume, "--hidden", "64"]) == 1
    assert "--hidden 48, which cannot change" in capfd.readouterr().err
    assert main([*resume, "--data", str(toy.write(tmp_path / "other.tsv", toy.pairs()[1:]))]) == 1
    assert "pairs have changed" in capfd.readouterr().err
    assert main([*resume, "--steps", "25", "--batch-tokens", "100"]) == 0
    assert "--batch-tokens changes from 4000 to 100" in capfd.readouterr().out
    assert s2s.load(interrupted_run).history[-1].step == 25


def test_a_directory_is_never_replaced_or_shared(interrupted_run, toy_corpus, capfd):
    before = (interrupted_run / "model.safetensors").read_bytes()
    assert main(build_command(toy_corpus, interrupted_run, steps=1)) == 1
    assert "is not empty" in capfd.readouterr().err
    with RunDirectory(interrupted_run).hold_lock():
        assert main(["train", "--resume", "--out", str(interrupted_run)]) == 1
    assert "Another run" in capfd.readouterr().err
    assert (interrupted_run / "model.safetensors").read_bytes() == before


@pytest.mark.parametrize("name", ["config.json", "settings.json", "tokenizer.json", "lock", "x"])
@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_another_programs_training_directory_is_never_written_to(
    name, flags, toy_corpus, tmp_path, capfd
):
    path = tmp_path / "project" / "training" / name
    path.parent.mkdir(parents=True)
    path.write_text('{"settings": {"mine": 1}}')
    assert main(build_command(toy_corpus, tmp_path / "project", *flags, steps=1)) == 1
    assert str(tmp_path / "project") in capfd.readouterr().err
    assert [x for x in tmp_path.rglob("*") if x.is_file()] == [path]
    assert path.read_text() == '{"settings": {"mine": 1}}'


def test_resuming_a_finished_run_updates_its_card_only_if_unedited(toy_corpus, tmp_path, capfd):
    readme, resume = (
        tmp_path / "m" / "README.md",
        ["train", "--resume", "--out", str(tmp_path / "m")],
    )
    assert main(build_command(toy_corpus, tmp_path / "m", steps=2)) == 0
    assert main([*resume, "--steps", "3"]) == 0
    assert "3 updates" in readme.read_text()
    readme.write_text(edited := readme.read_text() + "My notes.\n")
    for step_count in ("4", "5"):
        assert main([*resume, "--steps", step_count]) == 0
        assert readme.read_text() == edited
    assert "README.md is kept" in capfd.readouterr().out


def test_a_refused_run_leaves_its_directory_free(tiny_checkpoint, toy_corpus, tmp_path, capfd):
    start = ["--from", str(tiny_checkpoint), "--languages", "German", "Dutch"]
    assert main(["train", "--data", str(toy_corpus), "--out", str(tmp_path / "m"), *start]) == 1
    assert "the pairs are German to Dutch" in capfd.readouterr().err
    assert main(build_command(toy_corpus, tmp_path / "m", steps=1)) == 0


def inject_nan_weights(trainer):
    trainer.network.feature_projection.weight.data.fill_(torch.nan)


def inject_disk_full_error(patch):
    def fsync(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda _: patch.setattr(os, "fsync", fsync)


def inject_out_of_memory_error(patch):
    def forward(*_):
        raise torch.OutOfMemoryError

    return lambda _: patch.setattr(Objective, "forward", forward)


@pytest.mark.parametrize(
    ("inject_error", "cause"),
    [
        (lambda _: inject_nan_weights, "diverged"),
        (inject_disk_full_error, "No space left"),
        (inject_out_of_memory_error, "--batch-tokens"),
    ],
)
def test_an_error_keeps_the_good_model_and_the_run_resumes(
    interrupted_run, inject_error, cause, capfd
):
    resume, before = (
        ["train", "--resume", "--out", str(interrupted_run)],
        (interrupted_run / "model.safetensors").read_bytes(),
    )
    with pytest.MonkeyPatch.context() as patch:
        run_before_step(patch, 20, inject_error(patch))
        assert main(resume) == 1
    assert cause in capfd.readouterr().err
    assert (interrupted_run / "model.safetensors").read_bytes() == before
    assert not list(interrupted_run.rglob("*.partial"))
    assert main(resume) == 0


def train_and_save_at_every_step(arguments):
    from s2s.training import loop

    loop._SAVE_INTERVAL_SECONDS = 0  # so that most kills land inside a save
    torch.set_num_threads(1)
    sys.exit(main(arguments))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a fork server")
def test_twenty_kills_lose_no_saved_model(toy_corpus, tmp_path):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["s2s.training.run", "torch._dynamo"])

    def start(arguments):
        process = context.Process(target=train_and_save_at_every_step, args=(arguments,))
        process.start()
        return process

    directory, rng, steps = tmp_path / "m", random.Random(0), 0
    run = build_command(toy_corpus, directory, steps=400)
    state = directory / "training" / "state.pt"
    for kill in range(20):
        written = state.stat().st_mtime_ns if state.exists() else 0
        process = start([*run, "--resume"] if kill else run)
        # The first kills land in the preparation, the others among the steps and saves.
        watched = state if kill > 2 else directory / "training" / "settings.json"
        while process.is_alive() and not (
            watched.exists() and watched.stat().st_mtime_ns > written
        ):
            time.sleep(0.005)
        time.sleep(rng.random() * 0.2)
        process.kill()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        if state.exists():
            assert s2s.evaluate(s2s.load(directory), "She has a red cat.").text
            assert RunDirectory(directory).read_state()["progress"]["steps"] >= steps
            steps = RunDirectory(directory).read_state()["progress"]["steps"]
    assert steps >= 17
    for process in [
        start([*run, "--resume"]),
        start(build_command(toy_corpus, tmp_path / "whole", steps=400)),
    ]:
        process.join()
        assert process.exitcode == 0
    torch.testing.assert_close(
        read_last_weights(directory), read_last_weights(tmp_path / "whole"), atol=0, rtol=0
    )


WORKER = """
import os, sys, torch
from s2s.cli import main
from s2s.training.loop import Loop

run = Loop.run
def run_and_dump(self):
    finished = run(self)
    torch.save(self.trainer.network.state_dict(), f"rank-{os.environ['RANK']}.pt")
    return finished
Loop.run = run_and_dump
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_stay_in_step_and_write_one_checkpoint(toy_corpus, tmp_path):
    (tmp_path / "worker.py").write_text(WORKER)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    loopback = [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    arguments = ["train", "--data", str(toy_corpus), "--device", "cpu", *toy.flags(steps=100)]
    done = subprocess.run(
        [*torchrun, *loopback, "worker.py", *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("To serve it") == 1
    (directory,) = (tmp_path / "checkpoints").iterdir()
    assert s2s.load(directory).scores[0].bleu > 80
    torch.testing.assert_close(
        *(torch.load(tmp_path / f"rank-{r}.pt") for r in (0, 1)), atol=0, rtol=0
    )
