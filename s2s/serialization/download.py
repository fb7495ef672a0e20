"""Download a model from the Hub."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import GatedRepoError, LocalEntryNotFoundError, RepositoryNotFoundError
from huggingface_hub.utils import disable_progress_bars

from s2s.errors import S2SError
from s2s.serialization.checkpoint import CONFIG, SHARED_FILES, read_config
from s2s.serialization.hub_errors import find_http_error, wrap_hub_errors


def download_model(repo_id: str) -> Path:
    """Download the data files and return their cache directory. A cached model works offline."""
    # Check the configuration first: another library's model.safetensors may be gigabytes.
    with disable_progress_bars():
        directory = _download_files(repo_id, [CONFIG])
    try:
        read_config(directory)
    except S2SError as error:
        raise S2SError(f"{repo_id} is not a model that this s2s reads: {error}") from error
    return _download_files(repo_id, SHARED_FILES)


def _download_files(repo_id: str, file_names: Sequence[str]) -> Path:
    with wrap_hub_errors(repo_id, access="read"):
        try:
            return Path(snapshot_download(repo_id, allow_patterns=list(file_names)))
        except GatedRepoError:
            raise  # a subclass of RepositoryNotFoundError, although the repository exists
        except RepositoryNotFoundError as error:
            raise S2SError(
                f"{repo_id} is neither a local directory nor a model on the Hub; "
                "check the spelling, or run `hf auth login` if it is private"
            ) from error
        except LocalEntryNotFoundError as error:
            # The client also raises this after an error response, such as a 429.
            if http_error := find_http_error(error):
                raise http_error from None
            raise S2SError(
                f"{repo_id} is neither a local directory nor in the cache, and the Hub is "
                "unreachable; check the spelling and the network"
            ) from error
