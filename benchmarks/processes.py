"""Running each system under test in its own process, and recording its peak memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from s2s.errors import S2SError

ROOT = Path(__file__).parents[1]
LOG_TAIL_LINES = 15

Environment = Mapping[str, str]


def log_step(step: str) -> None:
    print(f"  {time.strftime('%X')} {step}...", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class ProcessRunner:
    directory: Path  # for temporary files
    core_count: int

    def run_command(
        self, command: Sequence[object], environment: Environment | None = None
    ) -> float:
        """Return the peak resident memory in MB. The output is printed only on failure."""
        inherited = {name: value for name, value in os.environ.items() if name != "S2S_PRECISION"}
        overrides = {
            "PYTHONPATH": str(ROOT),
            "OMP_NUM_THREADS": str(self.core_count),
            "CPU_CORES": str(self.core_count),
            "CUDA_VISIBLE_DEVICES": "",
        }
        arguments = [str(argument) for argument in command]
        log_path = self.directory / "log.txt"
        with (
            log_path.open("wb") as log_file,
            subprocess.Popen(
                arguments,
                env={**inherited, **overrides, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
            ) as process,
        ):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log_tail = log_path.read_text("utf-8", "replace").splitlines()[-LOG_TAIL_LINES:]
            print(*log_tail, sep="\n", file=sys.stderr)
            raise S2SError(
                f"`{' '.join(arguments)}` failed with exit status {process.returncode}; "
                "the end of its output is above"
            )
        return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)

    def run_worker(self, python: Path | str, module: str, job: Mapping[str, Any]) -> dict[str, Any]:
        """The result of `benchmarks.workers.<module>`, with `peak_mb` and `wall_seconds` added."""
        job_path, result_path = self.directory / "job.json", self.directory / "result.json"
        job_path.write_text(json.dumps(job))
        start = time.perf_counter()
        command = [python, "-m", f"benchmarks.workers.{module}", job_path, result_path]
        usage = {"peak_mb": self.run_command(command), "wall_seconds": time.perf_counter() - start}
        return json.loads(result_path.read_text()) | usage
