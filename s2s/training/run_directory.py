"""A run's directory: the best model at the top, and what resuming needs in `training/`."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import filelock
import torch
from pydantic import TypeAdapter

from s2s.config import FORMAT_VERSION, ModelConfig
from s2s.errors import S2SError
from s2s.serialization import checkpoint
from s2s.serialization.bundled import CHECKPOINT_DIRECTORY
from s2s.serialization.files import wrap_read_errors, write_atomically, write_json
from s2s.serialization.migrations.run import migrate_settings, migrate_state
from s2s.text.tokenizer import Tokenizer
from s2s.training.settings import Settings

# In the state directory.
_STATE, _SETTINGS, _LOCK = "state.pt", "settings.json", "lock"
_PARENT_CARD, _GENERATED_CARD = "parent_card.md", "generated_card.md"


class RunDirectory:
    def __init__(self, path: Path) -> None:
        self.path, self.state_directory = path, path / "training"

    @classmethod
    def create_numbered(cls, name: str) -> "RunDirectory":
        CHECKPOINT_DIRECTORY.mkdir(exist_ok=True)
        for number in count(1):
            try:
                (path := CHECKPOINT_DIRECTORY / f"{name}-{number}").mkdir()
            except FileExistsError:
                continue
            break
        return cls(path)

    @classmethod
    def find_existing(cls, path: Path | None) -> "RunDirectory":
        """The run in `path`, or else the most recently written one."""
        candidates = map(cls, [path] if path else CHECKPOINT_DIRECTORY.glob("*"))
        runs = [run for run in candidates if (run.state_directory / _SETTINGS).is_file()]
        if not runs:
            raise S2SError(
                f"There is no run to resume in {path or CHECKPOINT_DIRECTORY}. Leave out --resume."
            )
        run = max(runs, key=lambda run: run.state_directory.stat().st_mtime)
        run.read_settings()  # before anything is written to what may be another program's files
        return run

    def check_unused(self) -> None:
        """Accept only an empty directory, or one of our runs that ended before its first save."""
        is_ours = self._has_valid_settings()
        if is_ours and (self.state_directory / _STATE).exists():
            raise S2SError(
                f"{self.path} is not empty. Pass --resume to continue its run, or choose another "
                "--out."
            )
        if not self.path.exists():
            return
        entries = set(self.path.iterdir())
        if self.state_directory.is_dir():
            entries.remove(self.state_directory)
            if not is_ours:
                leftovers = _LOCK, f".{_SETTINGS}.partial"  # from a kill in the first moments
                entries |= {x for x in self.state_directory.iterdir() if x.name not in leftovers}
                entries |= {x for x in self.state_directory.glob(_LOCK) if x.stat().st_size}
        if entries:
            raise S2SError(f"{self.path} is not empty. Choose another --out.")

    def _has_valid_settings(self) -> bool:
        try:
            self.read_settings()
        except S2SError:
            return False
        return True

    def reset_run(self) -> None:
        self.check_unused()
        for name in (checkpoint.CONFIG, _PARENT_CARD):
            (self.state_directory / name).unlink(missing_ok=True)

    @contextmanager
    def hold_lock(self) -> Iterator[None]:
        """The operating system releases the lock when its process dies, so none is left stale."""
        self.state_directory.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.state_directory / _LOCK, blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise S2SError(f"Another run is writing to {self.path}.") from None
        try:
            yield
        finally:
            lock.release()

    def save_settings(self, settings: Settings, dataset_checksum: str) -> None:
        saved = {"settings": settings, "dataset_checksum": dataset_checksum}
        write_json(self.state_directory / _SETTINGS, {"format_version": FORMAT_VERSION, **saved})

    def read_settings(self) -> tuple[Settings, str]:
        with wrap_read_errors(self.state_directory / _SETTINGS, "is not from an s2s run") as path:
            saved = json.loads(path.read_bytes())
            if "format_version" not in saved:
                saved = migrate_settings(saved)
            settings = TypeAdapter(Settings).validate_python(saved["settings"])
            return settings, saved["dataset_checksum"]

    @property
    def has_model_setup(self) -> bool:
        return (self.state_directory / checkpoint.CONFIG).exists()

    def save_model_setup(
        self, config: ModelConfig, tokenizer: Tokenizer, parent_directory: Path | None
    ) -> None:
        files = tokenizer.to_files()
        if parent_directory and (parent_directory / checkpoint.CARD).is_file():
            files[_PARENT_CARD] = (parent_directory / checkpoint.CARD).read_bytes()
        # The config comes last, so its presence means that the other files are complete.
        for name, content in (
            files | {checkpoint.CONFIG: checkpoint.encode_config(config)}
        ).items():
            write_atomically(self.state_directory / name, content)

    def read_model_setup(self) -> tuple[ModelConfig, Tokenizer]:
        config = checkpoint.read_config(self.state_directory)
        return config, checkpoint.read_tokenizer(self.state_directory, config)

    def read_parent_card(self) -> str | None:
        path = self.state_directory / _PARENT_CARD
        return path.read_text("utf-8", errors="replace") if path.exists() else None

    def save_card(self, card: str) -> Path:
        """Returns where the card is: it replaces a README.md only if that is unedited."""
        readme, generated = self.path / checkpoint.CARD, self.state_directory / _GENERATED_CARD
        is_replaceable = not readme.exists() or (
            generated.exists() and generated.read_bytes() == readme.read_bytes()
        )
        for path in (readme, generated) if is_replaceable else (generated,):
            write_atomically(path, card.encode())
        return readme if is_replaceable else generated

    @property
    def has_model(self) -> bool:
        return (self.path / checkpoint.WEIGHTS).exists()

    def save_best_model(self, weights: checkpoint.Weights, config: ModelConfig) -> None:
        """The weights come last and atomically, so from the first save on the directory loads."""
        if not self.has_model:
            for path in checkpoint.list_shared_files(self.state_directory):
                write_atomically(self.path / path.name, path.read_bytes())
        content = checkpoint.encode_weights(
            weights, checkpoint.read_tokenizer_files(self.path, config)
        )
        write_atomically(self.path / checkpoint.WEIGHTS, content)

    def save_state(self, state: dict[str, Any]) -> None:
        buffer = io.BytesIO()
        torch.save({"format_version": FORMAT_VERSION, **state}, buffer)
        write_atomically(self.state_directory / _STATE, buffer.getvalue())

    def read_state(self) -> dict[str, Any] | None:
        if not (self.state_directory / _STATE).exists():
            return None
        with wrap_read_errors(self.state_directory / _STATE) as path:
            state = torch.load(path, map_location="cpu", weights_only=True)
            if "format_version" in state:
                return state
            return migrate_state(state, checkpoint.read_config(self.state_directory).network.arch)
