"""Build the files of a Space. This is an allowlist: no other file is uploaded."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import SpaceHardware

from s2s.errors import S2SError
from s2s.hub.repository import CARD_PATH, MARKER_FILE, Files
from s2s.hub.space_card import build_space_card
from s2s.hub.space_requirements import LOCK_FILE, build_space_requirements
from s2s.serialization.bundled import (
    BUNDLED_DIRECTORY,
    CHECKPOINT_DIRECTORY,
    CHECKSUM_FILE,
    PACKAGE_DIRECTORY,
    PROJECT_DIRECTORY,
)
from s2s.serialization.checkpoint import Model, export_model_files

DEFAULT_HARDWARE = SpaceHardware.CPU_BASIC.value
ZERO_GPU = SpaceHardware.ZERO_A10G.value
SOURCE_SUFFIXES = (".py", ".html", ".css", ".js")
# Listed one by one, because a suffix such as .txt would also match a user's corpus.
PACKAGE_DATA_FILES = (LOCK_FILE, CHECKSUM_FILE)

MODEL_PREAMBLE = """
import os

os.environ.setdefault("S2S_MODEL", "{name}")
"""
ZERO_GPU_PREAMBLE = '''
import spaces


@spaces.GPU
def declare_gpu_function() -> None:
    """Never called, but ZeroGPU requires one such function. The model runs on the CPU."""

'''


def build_space_files(repo_id: str, models: Sequence[Model], hardware: str) -> Files:
    """Return the files of a Space that serves `models`, with the first one selected."""
    choices = [choice.value for choice in SpaceHardware]
    if hardware not in choices:
        raise S2SError(f"unknown --hardware {hardware!r}; choose from {', '.join(choices)}")
    is_zero_gpu = hardware == ZERO_GPU
    files: Files = {}
    model_cards = {}
    for model in models:
        name, model_files = _sanitize_name(model.name), export_model_files(model)
        model_cards[name] = model_files.get(CARD_PATH, b"").decode(errors="replace")
        for file_name, content in model_files.items():
            files[f"{CHECKPOINT_DIRECTORY}/{name}/{file_name}"] = content
    for path in _list_package_files():
        files[path.relative_to(PACKAGE_DIRECTORY.parent).as_posix()] = path.read_bytes()
    return files | {
        "app.py": _build_app_source(_sanitize_name(models[0].name), is_zero_gpu).encode(),
        "requirements.txt": build_space_requirements(is_zero_gpu).encode(),
        CARD_PATH: build_space_card(repo_id, models[0].config, model_cards).encode(),
        "LICENSE": (PROJECT_DIRECTORY / "LICENSE").read_bytes(),
        **MARKER_FILE,
    }


def is_managed_path(path: str) -> bool:
    """Whether a deploy may delete `path`. Files that the owner added elsewhere are kept."""
    return path.startswith((f"{PACKAGE_DIRECTORY.name}/", f"{CHECKPOINT_DIRECTORY}/"))


def write_files(files: Files, directory: Path) -> None:
    if directory.exists() and (directory.is_file() or any(directory.iterdir())):
        raise S2SError(f"{directory} already exists; --dry-run needs a new or empty directory")
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def _list_package_files() -> list[Path]:
    return [
        path
        for path in sorted(PACKAGE_DIRECTORY.rglob("*"))
        if (path.suffix in SOURCE_SUFFIXES or path in PACKAGE_DATA_FILES)
        and not path.is_relative_to(BUNDLED_DIRECTORY)
        and not any(part.startswith(".") for part in path.relative_to(PACKAGE_DIRECTORY).parts)
    ]


def _sanitize_name(model_name: str) -> str:
    """Make `model_name` safe as a directory name and as a string literal in app.py."""
    return re.sub(r"[^\w.-]+", "-", model_name).strip(".-") or "model"


def _build_app_source(model_name: str, is_zero_gpu: bool) -> str:
    """Return the project's app.py, with the Space's preamble inserted after its docstring."""
    source = (PROJECT_DIRECTORY / "app.py").read_text(encoding="utf-8")
    docstring_end = ast.parse(source).body[0].end_lineno
    lines = source.splitlines(keepends=True)
    preamble = [ZERO_GPU_PREAMBLE] if is_zero_gpu else []
    preamble.append(MODEL_PREAMBLE.format(name=model_name))
    return "".join([*lines[:docstring_end], *preamble, *lines[docstring_end:]])
