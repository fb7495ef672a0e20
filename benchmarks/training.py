"""Training speed and the resulting BLEU: s2s against a JoeyNMT GRU of similar size."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import peers
from benchmarks.dev_set import DevSet
from benchmarks.processes import ROOT, ProcessRunner, log_step
from benchmarks.report import Comparison, format_table
from benchmarks.translation import BEAM_SIZE, build_job
from s2s.corpus.pairs import Pair
from s2s.corpus.reading import read_corpus
from s2s.corpus.splitting import exclude_sources

REQUIRED_SPEEDUP, GOAL_SPEEDUP = 6, 10
# Fixed, so that the size stays close to JoeyNMT's 8.0M parameters whatever train.py's defaults.
S2S_SIZE_FLAGS = (
    "--embedding 256 --hidden 384 --encoder-layers 2 "
    "--source-vocabulary 12000 --target-vocabulary 5000"
)
# JoeyNMT pads each random batch to its longest sentence, so large batches are not always faster.
JOEYNMT_BATCHES = [(32, "sentence"), *((size, "token") for size in (250, 500, 1000, 2000))]
TRIAL_FRACTION = 1 / 6  # of a trainer's time, for each of `JOEYNMT_BATCHES`
MAX_TRIAL_SECONDS = 15


@dataclass(frozen=True)
class Measurement:
    system: str
    parameter_count: int
    tokens_per_second: float
    tokens_per_sentence: float  # differs with the vocabulary, and so does the value of a token
    step_count: int
    bleu: float
    peak_mb: float


def write_parallel_files(
    directory: Path, train_paths: Sequence[Path], excluded_pairs: Sequence[Pair], dev: DevSet
) -> None:
    """Write `train.*` and `dev.*` for both trainers. No source of `excluded_pairs` is in train."""
    train_pairs = exclude_sources(read_corpus(train_paths).pairs, excluded_pairs)
    for name, pairs in (("train", train_pairs), ("dev", dev.pairs)):
        for index, suffix in enumerate(("en", "fr")):
            with (directory / f"{name}.{suffix}").open("w", encoding="utf-8") as file:
                # JoeyNMT also splits lines at U+2028 and similar, which would misalign its pairs.
                file.writelines(" ".join(pair[index].splitlines()) + "\n" for pair in pairs)


def run_benchmark(
    runner: ProcessRunner, dev: DevSet, minutes: float, use_fp32: bool
) -> tuple[Comparison, str]:
    """The comparison of training speeds, and a table of both measurements."""
    s2s_measurement = measure_s2s(runner, dev, minutes, use_fp32)
    peer_measurement, trial_summary = measure_joeynmt(runner, dev, minutes)
    comparison = Comparison(
        "Training, fp32" if use_fp32 else "Training, default precision against fp32",
        peer_measurement.system,
        "tokens/s",
        peer_measurement.tokens_per_second,
        s2s_measurement.tokens_per_second,
        REQUIRED_SPEEDUP,
        GOAL_SPEEDUP,
    )
    rows = [_format_row(peer_measurement), _format_row(s2s_measurement)]
    table = format_table(f"Training for {minutes:g} minutes", rows)
    return comparison, f"{table}\n\n{trial_summary}"


def measure_s2s(runner: ProcessRunner, dev: DevSet, minutes: float, use_fp32: bool) -> Measurement:
    log_step("training s2s")
    output_directory = runner.directory / "s2s"
    data_flags = ["--data", runner.directory / "train.en", "--dev", runner.directory / "dev.en"]
    flags = [*data_flags, *S2S_SIZE_FLAGS.split(), "--minutes", minutes, "--out", output_directory]
    environment = {"S2S_PRECISION": "fp32" if use_fp32 else "auto"}
    peak_mb = runner.run_command([sys.executable, ROOT / "train.py", *flags], environment)
    summary = json.loads((output_directory / "training" / "summary.json").read_text())
    # Not the summary's BLEU, so that the sentences, beam size and scorer match the peer's.
    job = build_job(dev.sources, True) | {"model": str(output_directory), "pairs": dev.pairs}
    result = runner.run_worker(sys.executable, "s2s_python", job)
    return Measurement(
        "s2s, fp32" if use_fp32 else "s2s",
        summary["parameters"],
        summary["tokens_per_second"],
        result["target_token_count"] / len(dev.pairs),
        summary["steps"],
        dev.compute_bleu(result["translations"]),
        peak_mb,
    )


def measure_joeynmt(runner: ProcessRunner, dev: DevSet, minutes: float) -> tuple[Measurement, str]:
    """Train with the batch size that is fastest in short trials, and summarize those trials."""
    python = peers.install_peers(runner)
    job = {"directory": str(runner.directory), "beam_size": BEAM_SIZE, "pairs": dev.pairs}
    log_step("trying JoeyNMT's batch sizes")
    trial_seconds = min(MAX_TRIAL_SECONDS, 60 * minutes * TRIAL_FRACTION)
    trial_job = job | {"batches": JOEYNMT_BATCHES, "seconds": trial_seconds, "sentences": []}
    trials = runner.run_worker(python, "joeynmt_gru", trial_job)["runs"]
    speeds = dict(zip(JOEYNMT_BATCHES, (run["tokens_per_second"] for run in trials), strict=True))
    log_step("training JoeyNMT")
    best_batch = max(speeds, key=speeds.__getitem__)
    job |= {"batches": [best_batch], "seconds": 60 * minutes, "sentences": dev.sources}
    result = runner.run_worker(python, "joeynmt_gru", job)
    (run,) = result["runs"]
    measurement = Measurement(
        "JoeyNMT 2.3, GRU",
        run["parameter_count"],
        run["tokens_per_second"],
        run["target_token_count"] / len(dev.pairs),
        run["step_count"],
        dev.compute_bleu(run["translations"]),
        result["peak_mb"],
    )
    summary = ", ".join(
        f"{speed:,.0f} with {size:,} {unit}s" for (size, unit), speed in speeds.items()
    )
    return measurement, f"JoeyNMT ran with the fastest batch size. Trials, in tokens/s: {summary}."


def _format_row(measurement: Measurement) -> dict[str, str]:
    return {
        "System": measurement.system,
        "Parameters": f"{measurement.parameter_count / 1e6:.1f}M",
        "Target tokens/s": f"{measurement.tokens_per_second:,.0f}",
        "Tokens/sentence": f"{measurement.tokens_per_sentence:.1f}",
        "Steps": f"{measurement.step_count:,}",
        "Dev BLEU": f"{measurement.bleu:.1f}",
        "Peak MB": f"{measurement.peak_mb:,.0f}",
    }
