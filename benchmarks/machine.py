"""The processor that the benchmark runs on."""

import os
import platform
from importlib.metadata import version
from pathlib import Path

from s2s.corpus.pairs import format_count

# The instruction sets that decide which kernels s2s and CTranslate2 use.
_RELEVANT_FLAGS = ("avx2", "avx_vnni", "avx512f", "avx512_vnni", "avx512_bf16", "amx_bf16")


def set_cpu_affinity(core_count: int) -> int:
    """Pin this process and its children to `core_count` cores. Returns how many are available."""
    if not hasattr(os, "sched_setaffinity"):
        return min(core_count, os.cpu_count() or 1)
    cores = sorted(os.sched_getaffinity(0))[:core_count]
    os.sched_setaffinity(0, cores)
    return len(cores)


def describe_machine(core_count: int) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    fields = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    processor = fields.get("model name", platform.machine())
    if flags := [flag for flag in _RELEVANT_FLAGS if flag in fields.get("flags", "").split()]:
        processor += f" ({', '.join(flags)})"
    software = f"Python {platform.python_version()}, PyTorch {version('torch')}"
    return f"{format_count(core_count, 'core')} of {processor}; {software}"
