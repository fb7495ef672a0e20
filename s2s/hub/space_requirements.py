"""The exact package versions of a Space, so that a later rebuild installs the same ones.

They come from a lock file, not from the local environment, whose versions may not install on the
Space's Python or beside the packages that its builder adds.
"""

import re
from pathlib import Path

from s2s.serialization.bundled import PROJECT_DIRECTORY

PYTHON_VERSION = "3.12"  # the newest that ZeroGPU supports
LOCK_FILE = Path(__file__).resolve().with_name("space-requirements.txt")
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def build_space_requirements(is_zero_gpu: bool) -> str:
    # A dependency that was added to requirements.txt after locking keeps its specifier.
    requirements = read_requirements(PROJECT_DIRECTORY / "requirements.txt")
    requirements |= read_requirements(LOCK_FILE)
    del requirements["gradio"]  # the card's sdk_version selects it
    torch_pin = requirements.pop("torch")
    if is_zero_gpu:
        lines = ["torch", "spaces"]  # ZeroGPU works only with the versions that it selects
    else:
        # The page translates on the CPU, and PyPI's torch is a CUDA build of several gigabytes.
        lines = [f"--extra-index-url {TORCH_CPU_INDEX}", f"{torch_pin}+cpu"]
    return "\n".join([*lines, *requirements.values()]) + "\n"


def get_locked_version(package: str) -> str:
    return read_requirements(LOCK_FILE)[package].partition("==")[2]


def read_requirements(path: Path) -> dict[str, str]:
    """Return each requirement line by its normalized package name."""
    matches = re.finditer(r"^(\w[\w.-]*).*", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[_.]", "-", match[1]).lower(): match[0] for match in matches}
