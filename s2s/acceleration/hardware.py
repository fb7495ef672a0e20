"""What the machine supports, and so which fast paths apply."""

import ctypes
import gc
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

from s2s.errors import S2SError

_MAX_THREAD_WORKERS = 4  # more would only wait for the GIL


def use_granted_cores() -> None:
    """A Space sees all of its host's cores; CPU_CORES says how many it may use."""
    if core_count := os.environ.get("CPU_CORES"):
        torch.set_num_threads(max(1, int(float(core_count))))


def use_single_thread() -> None:
    """One sentence is too small to parallelize, and spinning worker threads starve a server."""
    torch.set_num_threads(1)


def run_in_thread_pool[Job](function: Callable[[Job], None], jobs: Sequence[Job]) -> None:
    """Divide the cores among whole jobs, whose operations are too small to divide well."""
    thread_count = torch.get_num_threads()
    worker_count = min(thread_count, len(jobs), _MAX_THREAD_WORKERS)
    if worker_count < 2:
        for job in jobs:
            function(job)
        return
    try:
        with ThreadPoolExecutor(
            worker_count, "s2s", torch.set_num_threads, (thread_count // worker_count,)
        ) as pool:
            list(pool.map(function, jobs))
    finally:
        torch.set_num_threads(thread_count)  # new threads inherit the last value set


@contextmanager
def disable_gc() -> Iterator[None]:
    """For work that allocates many small objects and no reference cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def tune_memory_for_training() -> None:
    # oneDNN caches generated code for each matrix shape, and few batches share a shape: with
    # the default capacity the cache grows to 3 GB.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "128")
    # glibc would unmap each large tensor, and the kernel would zero its pages again for the next.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 512 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


def release_freed_memory() -> None:
    """Batches of varying shapes fragment the heap, which would otherwise grow by gigabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _has_cpu_feature(*features: str) -> bool:
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)


def _is_fp32_forced() -> bool:
    precision = os.environ.get("S2S_PRECISION", "auto")
    if precision not in ("auto", "fp32"):
        raise S2SError(f"S2S_PRECISION must be auto or fp32, not {precision!r}.")
    return precision == "fp32"


def supports_packed_weights() -> bool:
    return _has_cpu_feature("avx2") and "fbgemm" in torch.backends.quantized.supported_engines


def supports_int8_decoding() -> bool:
    return not _is_fp32_forced() and supports_packed_weights()


def get_int8_weight_limit() -> int:
    # Without VNNI, two products are summed in 16 bits: 2 * 255 * 64 is the most that fits.
    return 127 if _has_cpu_feature("avx512_vnni") else 64


def get_training_dtype(device: torch.device) -> torch.dtype:
    if _is_fp32_forced():
        return torch.float32
    if device.type == "cuda":
        return torch.float16  # every CUDA device has it, and cuDNN's GRU is built for it
    return torch.bfloat16 if _has_cpu_feature("avx512_bf16", "amx_bf16") else torch.float32


def get_exponential_dtype(training_dtype: torch.dtype) -> torch.dtype:
    """The fastest dtype with fp32's range. In fp16, exp(12) already overflows."""
    if training_dtype != torch.float16:
        return training_dtype
    has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if has_bf16 else torch.float32


def get_batch_tokens(device: torch.device) -> int:
    """The default batch size. A GPU needs larger batches to be busy, as far as they fit."""
    if device.type != "cuda":
        return 4000
    gigabytes = torch.cuda.get_device_properties(device).total_memory >> 30
    return min(12_000, 2000 * max(gigabytes, 1))


def select_device(name: str | torch.device | None, local_rank: int = 0) -> torch.device:
    """The device `name`; for None, CUDA if PyTorch finds it."""
    name = str(name or ("cuda" if torch.cuda.is_available() else "cpu"))
    if name == "cpu":
        return torch.device("cpu")
    device_type, _, number = name.partition(":")
    if device_type != "cuda" or not (number or "0").isdigit():
        raise S2SError(f"--device must be cpu, cuda or cuda:N, not {name!r}.")
    device = torch.device("cuda", int(number or local_rank))
    if device.index >= torch.cuda.device_count():
        raise S2SError(f"PyTorch finds no CUDA device {device.index}. Pass --device cpu.")
    try:
        torch.ones(1, device=device).sum().item()
    except RuntimeError as error:
        raise S2SError(
            f"PyTorch {torch.__version__} cannot run kernels on {device} "
            f"({str(error).splitlines()[0]}). Install a build for this GPU, or pass --device cpu."
        ) from error
    return device
