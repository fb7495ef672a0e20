"""Resolve a model name, path or Hub id, and load it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from s2s.config import ARCHITECTURES, DEFAULT_MODEL
from s2s.errors import S2SError
from s2s.serialization.bundled import CHECKPOINT_DIRECTORY, contains_model, find_bundled_models

if TYPE_CHECKING:
    import torch

    from s2s.serialization.checkpoint import Model


def load(
    name: str | os.PathLike[str] = DEFAULT_MODEL,
    optimize: bool = False,
    device: "str | torch.device" = "cpu",
) -> "Model":
    """Load a directory, else a name in ./checkpoints, else a bundled model, else a Hub id.

    `model.network` is a plain `nn.Module` on `device`. With `optimize=True` it decodes faster, but
    is for inference only: hooks, gradients and edits to its weights are not supported.
    """
    local_directory = _find_local_model(name)
    directory = local_directory or _download_model(name)
    # After the lookup, so that a mistyped name fails without waiting for PyTorch.
    from s2s.serialization.checkpoint import load_checkpoint

    # The Hub cache names a directory after its commit, so a Hub model is named by its id.
    return load_checkpoint(directory, optimize, device, None if local_directory else str(name))


def find_model(name: str | os.PathLike[str]) -> Path:
    """Return the directory that `load` reads. Only a Hub id causes a network request."""
    return _find_local_model(name) or _download_model(name)


def list_models() -> dict[str, Path]:
    """Return the bundled models, then the user's. A name in ./checkpoints shadows a bundled one."""
    local = {
        directory.name: directory.absolute()
        for directory in sorted(CHECKPOINT_DIRECTORY.glob("[!.]*"))
        if contains_model(directory)
    }
    models = find_bundled_models() | local
    return {name: models[name] for name in (*ARCHITECTURES, *local) if name in models}


def _find_local_model(name: str | os.PathLike[str]) -> Path | None:
    """Return the directory of the model `name`, or None if `name` is a Hub id."""
    text = os.fspath(name)
    directory = Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for an unknown user)
    models = list_models()
    # An unrelated directory with a model's name, such as an empty `plain/`, does not shadow it.
    if text in models and not (directory / "config.json").exists():
        return models[text]
    if text and directory.is_dir():
        return directory.resolve()  # a model is named after its directory, and `.` has no name
    if directory.is_file():
        raise S2SError(f"{text} is a file; a model is a directory, such as {directory.parent}")
    # `checkpoints/defualt` has the form OWNER/NAME too, but is a mistyped local path.
    has_local_parent = directory.parent == CHECKPOINT_DIRECTORY or directory.parent.is_dir()
    if isinstance(name, str) and not has_local_parent and is_hub_id(name):
        return None
    raise S2SError(f"no model directory {text!r}; available models: {', '.join(models) or 'none'}")


def is_hub_id(name: str) -> bool:
    """Whether `name` is a valid repository id of the form OWNER/NAME."""
    # Imported here, so that loading a local model does not import huggingface_hub.
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(name)
    except HFValidationError:
        return False
    return "/" in name and name.isascii()


def _download_model(repo_id: str | os.PathLike[str]) -> Path:
    from s2s.serialization.download import download_model

    return download_model(str(repo_id))
