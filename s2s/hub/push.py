"""Upload a model to a model repository."""

from collections.abc import Callable

from s2s.hub.repository import MARKER_FILE, Repository
from s2s.hub.visibility import Visibility, VisibilityPolicy
from s2s.serialization.checkpoint import SHARED_FILES, Model, export_model_files
from s2s.serialization.hub_errors import wrap_hub_errors


def push_model(
    repo_id: str,
    model: Model,
    log_message: Callable[[str], None],
    visibility: Visibility | None = None,
    force: bool = False,
) -> str:
    """Upload the model with its card, and return the repository's URL."""
    files = export_model_files(model) | MARKER_FILE
    policy = VisibilityPolicy.from_models([model], visibility)
    with wrap_hub_errors(repo_id):
        repository = Repository(repo_id, "model", policy, force)
        repository.validate_card(files)
        if not repository.existed:
            repository.create()
        repository.upload(files, is_managed=lambda path: path in SHARED_FILES)
        log_message(repository.describe_visibility())
    return repository.url
