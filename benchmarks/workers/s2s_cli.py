"""`s2s translate` through pipes. As for the other systems, start-up is not timed."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from benchmarks.workers.common import Job, run_worker, time_translation


def run_job(job: Job) -> Job:
    flags = ["--model", job["model"], "--beam", str(job["beam_size"])]
    command = [sys.executable, "-m", "s2s", "translate", *flags]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as writer,
    ):
        stdin, stdout = process.stdin, process.stdout
        assert stdin and stdout

        def write_lines(sentences: list[str]) -> None:
            stdin.write("".join(f"{sentence}\n" for sentence in sentences).encode())
            stdin.flush()

        def translate(sentences: list[str]) -> list[str]:
            # Written from another thread, or both pipes could fill up and deadlock.
            writer.submit(write_lines, sentences)
            lines = [line.decode().rstrip("\n") for line in islice(stdout, len(sentences))]
            if len(lines) < len(sentences):
                raise SystemExit(f"`s2s translate` wrote {len(lines)} of {len(sentences)} lines")
            return lines

        return time_translation(job, translate)


if __name__ == "__main__":
    run_worker(run_job)
