"""The models that a request may name. Each is loaded on first use, and again when it changes."""

import os
import threading
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from s2s.errors import S2SError
from s2s.serialization.checkpoint import Model, load_checkpoint
from s2s.serialization.loading import list_models

MAX_CACHED_MODELS = 10


class RegistryEntry(NamedTuple):
    name: str
    version: str  # changes with the model's files, so that stale token ids can be detected
    model: Model


class ModelRegistry:
    def __init__(self, served_model: Model) -> None:
        name = _get_served_name(served_model)
        self._served = RegistryEntry(name, _get_version(served_model.directory), served_model)
        self.served_name = name
        self._directories: dict[str, Path] = {name: served_model.directory}
        self._loading_lock = threading.Lock()
        self._load_entry = lru_cache(MAX_CACHED_MODELS)(_load_entry)

    def list_directories(self) -> dict[str, Path]:
        """Scans the disk, so that a model trained since startup is listed."""
        served = {self.served_name: self._served.model.directory}
        self._directories = served | list_models() | served
        return self._directories

    def get_entry(self, name: str) -> RegistryEntry:
        """The only way from a request to a model: a listed name, never a path or a Hub id."""
        directory = self._directories.get(name)
        version = _get_version(directory) if directory else ""
        # The served model outlives its directory.
        if name == self.served_name and version in (self._served.version, ""):
            return self._served
        if directory is None or not version:
            if (directory := self.list_directories().get(name)) is None:
                raise S2SError(f"this server has no model named {name!r}")
            version = _get_version(directory)
        with self._loading_lock:  # or each concurrent request would load its own copy
            return self._load_entry(name, directory, version)


def build_load_error(name: str, directory: Path, error: Exception) -> S2SError:
    """The message names the model instead of its path on the server."""
    return S2SError(f"the model {name} cannot be used: {str(error).replace(str(directory), name)}")


def _load_entry(name: str, directory: Path, version: str) -> RegistryEntry:
    try:
        return RegistryEntry(name, version, load_checkpoint(directory, optimize=True))
    except (S2SError, OSError) as error:
        raise build_load_error(name, directory, error) from error


def _get_served_name(model: Model) -> str:
    directories = list_models()
    for name, directory in directories.items():
        if directory.resolve() == model.directory.resolve():
            return name
    return f"{model.name} (served)" if model.name in directories else model.name


def _get_version(directory: Path) -> str:
    """A checksum of the files' modification times. Empty if there is no file."""
    modification_times = []
    with suppress(OSError), os.scandir(directory) as entries:
        for entry in entries:
            with suppress(OSError):  # training has just renamed it
                if entry.is_file() and not entry.name.startswith("."):
                    modification_times.append((entry.name, entry.stat().st_mtime_ns))
    return (
        f"{zlib.crc32(ascii(sorted(modification_times)).encode()):x}" if modification_times else ""
    )
