"""Code shared by the workers. Standard library only, because the peers' environment has no s2s."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Job = dict[str, Any]

WARMUP_SENTENCES = [
    "Good morning.",
    "The kettle has been on the stove since noon.",
    "Who let the goat in?",
]


def run_worker(run_job: Callable[[Job], Job]) -> None:
    job_path, result_path = map(Path, sys.argv[1:])
    result_path.write_text(json.dumps(run_job(json.loads(job_path.read_text()))))


def time_translation(job: Job, translate: Callable[[list[str]], list[str]]) -> Job:
    """Time one call of `translate` for all sentences if `is_bulk`, otherwise one for each."""

    def split_calls(sentences: list[str]) -> list[list[str]]:
        return [sentences] if job["is_bulk"] else [[sentence] for sentence in sentences]

    for sentences in split_calls(WARMUP_SENTENCES):
        translate(sentences)
    call_seconds, translations = [], []
    for sentences in split_calls(job["sentences"]):
        start = time.perf_counter()
        translations += translate(sentences)
        call_seconds.append(time.perf_counter() - start)
    return {"call_seconds": call_seconds, "translations": translations}


def compute_throughput(steps: list[tuple[float, int]]) -> float:
    """Tokens per second from each step's (end time, token count), without the first 10%."""
    steps = steps[len(steps) // 10 :]
    return sum(token_count for _, token_count in steps[1:]) / (steps[-1][0] - steps[0][0])
