"""Atomic writes, and reads whose errors name the file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from s2s.errors import S2SError


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or a full disk, `path` has either its old content or all of `content`."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def encode_json(value: object) -> bytes:
    return f"{json.dumps(value, indent=1, ensure_ascii=False, default=asdict)}\n".encode()


def write_json(path: Path, value: object) -> None:
    write_atomically(path, encode_json(value))


def check_present(path: Path) -> None:
    if not path.is_file():
        raise S2SError(f"{path.parent} is not a complete model: {path.name} is missing.")
    with path.open("rb") as file:
        if file.read(24).startswith(b"version https://git-lfs"):
            raise S2SError(f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull`.")


@contextmanager
def wrap_read_errors(path: Path, error_message: str = "is damaged") -> Iterator[Path]:
    """Convert whatever a library raises for a bad file into one line that names the file."""
    check_present(path)
    try:
        yield path
    except (S2SError, OSError):
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:160]
        raise S2SError(f"{path} {error_message} ({type(error).__name__}: {detail}).") from error
