"""Translation speed: s2s against T5 on CTranslate2."""

import statistics
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmarks import peers
from benchmarks.dev_set import DevSet
from benchmarks.processes import ProcessRunner, log_step
from benchmarks.report import LATENCY_UNIT, Comparison, format_table, format_value
from benchmarks.workers.common import Job

BEAM_SIZE = 4
LATENCY_TRIAL_SENTENCES = 8


@dataclass(frozen=True)
class Workload:
    name: str
    required_speedup: int
    goal_speedup: int
    max_sentence_count: int | None = None
    peer_batch_sizes: tuple[int, ...] = ()  # to try in bulk; empty for one sentence a call
    peer_model: str = "t5-small"
    s2s_worker: str = "s2s_python"
    uses_long_sentences: bool = False

    @property
    def is_bulk(self) -> bool:
        return bool(self.peer_batch_sizes)

    @property
    def unit(self) -> str:
        return "sentences/s" if self.is_bulk else LATENCY_UNIT

    @property
    def peer_name(self) -> str:
        return f"{self.peer_model.capitalize()}, CTranslate2 int8"


WORKLOADS = [
    Workload("One sentence", 7, 12, max_sentence_count=100),
    Workload("Bulk, Python", 8, 15, peer_batch_sizes=(16, 32, 64)),
    Workload("Bulk, command line", 8, 15, peer_batch_sizes=(16, 32, 64), s2s_worker="s2s_cli"),
    Workload("One long sentence", 6, 12, max_sentence_count=30, uses_long_sentences=True),
    Workload("Bulk, long sentences", 6, 12, peer_batch_sizes=(8, 16, 32), uses_long_sentences=True),
    Workload("One sentence", 20, 40, max_sentence_count=30, peer_model="t5-base"),
]


def run_benchmark(
    runner: ProcessRunner, model: str, dev: DevSet, long_dev: DevSet | None
) -> tuple[list[Comparison], str]:
    """One comparison for each workload that has a dev set, and a table of every measurement."""
    comparisons, rows = [], []
    peer_results: dict[tuple[object, ...], Job] = {}
    for workload in WORKLOADS:
        dev_set = long_dev if workload.uses_long_sentences else dev
        if dev_set is None:
            continue
        log_step(f"{workload.name}, against {workload.peer_name}")
        job = build_job(dev_set.sources[: workload.max_sentence_count], workload.is_bulk)
        # s2s first, so that an invalid --model fails before the peers are installed.
        s2s_result = runner.run_worker(sys.executable, workload.s2s_worker, job | {"model": model})
        # The two bulk workloads differ only for s2s, and share the peer's measurement.
        peer_key = (workload.peer_model, workload.is_bulk, workload.uses_long_sentences)
        if peer_key not in peer_results:
            peer_results[peer_key] = measure_t5(runner, workload, job)
        peer_result = peer_results[peer_key]
        comparisons.append(compare_results(workload, peer_result, s2s_result))
        rows.append(_format_row(workload, workload.peer_name, peer_result, dev_set))
        rows.append(_format_row(workload, "s2s", s2s_result, dev_set))
    return comparisons, format_table(f"Translation, beam {BEAM_SIZE}", rows)


def build_job(sentences: Sequence[str], is_bulk: bool) -> Job:
    return {"sentences": list(sentences), "is_bulk": is_bulk, "beam_size": BEAM_SIZE}


def measure_t5(runner: ProcessRunner, workload: Workload, job: Job) -> Job:
    """Run `job` with the CTranslate2 settings that are fastest in a short trial."""
    python = peers.install_peers(runner)
    model_directory = peers.convert_t5(runner, workload.peer_model)

    def run_job(job: Job, settings: Mapping[str, int]) -> Job:
        job = job | {"model": str(model_directory), "settings": settings}
        return runner.run_worker(python, "t5", job)

    if workload.is_bulk:
        candidates = [
            {"inter_threads": runner.core_count, "intra_threads": 1, "max_batch_size": size}
            for size in workload.peer_batch_sizes
        ]
        # Sentences of similar length, as in the batches of a large sorted input, and enough of
        # them to occupy every core.
        trial_count = runner.core_count * max(workload.peer_batch_sizes)
        start = max(0, (len(job["sentences"]) - trial_count) // 2)
        trial_sentences = sorted(job["sentences"], key=len)[start : start + trial_count]
    else:
        candidates = [
            {"inter_threads": 1, "intra_threads": thread_count, "max_batch_size": 1}
            for thread_count in sorted({1, runner.core_count})
        ]
        trial_sentences = job["sentences"][:LATENCY_TRIAL_SENTENCES]
    trial_job = build_job(trial_sentences, workload.is_bulk)
    best = min(candidates, key=lambda settings: sum(run_job(trial_job, settings)["call_seconds"]))
    return run_job(job, best) | {"settings": best}


def compare_results(workload: Workload, peer_result: Job, s2s_result: Job) -> Comparison:
    return Comparison(
        workload.name,
        workload.peer_name,
        workload.unit,
        _compute_speed(workload, peer_result),
        _compute_speed(workload, s2s_result),
        workload.required_speedup,
        workload.goal_speedup,
    )


def _compute_speed(workload: Workload, result: Job) -> float:
    """Throughput in bulk, and otherwise the median latency, in `workload.unit`."""
    if workload.is_bulk:
        return len(result["translations"]) / sum(result["call_seconds"])
    return 1000 * statistics.median(result["call_seconds"])


def _format_row(workload: Workload, system: str, result: Job, dev: DevSet) -> dict[str, str]:
    return {
        "Work": workload.name,
        "System": system,
        "Sentences": f"{len(result['translations']):,}",
        "Result": format_value(_compute_speed(workload, result), workload.unit),
        "BLEU": f"{dev.compute_bleu(result['translations']):.1f}",
        "Untimed s": f"{result['wall_seconds'] - sum(result['call_seconds']):.1f}",
        "Peak MB": f"{result['peak_mb']:,.0f}",
        "Settings": " ".join(f"{k}={v}" for k, v in result.get("settings", {}).items()),
    }
