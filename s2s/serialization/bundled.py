"""Locate and identify the models and project files that are distributed with s2s."""

import hashlib
from pathlib import Path

from s2s.config import ARCHITECTURES

CHECKPOINT_DIRECTORY = Path("checkpoints")
PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent

# A clone and a Space keep app.py, requirements.txt, LICENSE and checkpoints/ beside the package.
# A wheel contains them inside the package.
BUNDLED_DIRECTORY = PACKAGE_DIRECTORY / "bundled"
PROJECT_DIRECTORY = BUNDLED_DIRECTORY if BUNDLED_DIRECTORY.is_dir() else PACKAGE_DIRECTORY.parent

# The output of `sha256sum` for the bundled models' weights.
CHECKSUM_FILE = PACKAGE_DIRECTORY / "serialization" / "bundled-weights.sha256"


def find_bundled_models() -> dict[str, Path]:
    directories = {name: PROJECT_DIRECTORY / CHECKPOINT_DIRECTORY / name for name in ARCHITECTURES}
    return {name: directory for name, directory in directories.items() if contains_model(directory)}


def contains_model(directory: Path) -> bool:
    """True for a damaged model too, but not for a run that has written only `training/`."""
    return any(path.is_file() for path in directory.glob("[!.]*"))


def is_bundled_model(directory: Path) -> bool:
    """Whether the uploadable files in `directory` are byte-for-byte those of a bundled model."""
    from s2s.serialization.checkpoint import WEIGHTS, list_shared_files

    def compute_checksums(model_directory: Path) -> dict[str, str]:
        paths = list_shared_files(model_directory)
        return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}

    checksums = compute_checksums(directory)
    # In a clone, the user can replace checkpoints/default, so the location proves nothing.
    has_bundled_weights = checksums[WEIGHTS] in CHECKSUM_FILE.read_text(encoding="utf-8").split()
    return has_bundled_weights and checksums in map(
        compute_checksums, find_bundled_models().values()
    )
