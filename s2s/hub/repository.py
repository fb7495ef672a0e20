"""Upload files to a Hub repository in one commit, keeping the files that s2s does not manage."""

from collections.abc import Callable
from typing import Literal

from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    RepoCard,
    SpaceHardware,
)

from s2s.errors import S2SError
from s2s.hub.visibility import VisibilityPolicy
from s2s.serialization.hub_errors import LOGIN_HINT

type Files = dict[str, bytes]  # content by path in the repository

CARD_PATH = "README.md"
MARKER_PATH = "uploaded-by-s2s.txt"
MARKER_FILE: Files = {
    MARKER_PATH: b"Without this file, s2s needs --force to update the repository.\n"
}
INITIAL_PATHS = {".gitattributes", CARD_PATH}


class Repository:
    """The constructor only reads: it checks the token, and that the upload is allowed."""

    def __init__(
        self,
        repo_id: str,
        repo_type: Literal["model", "space"],
        visibility: VisibilityPolicy,
        force: bool,
    ) -> None:
        self.api = HfApi()
        self.id = repo_id
        self.type = repo_type
        self.visibility = visibility
        if self.api.whoami().get("auth", {}).get("accessToken", {}).get("role") == "read":
            raise S2SError(f"the Hugging Face token is read-only; {LOGIN_HINT}")
        self.existed = self.api.repo_exists(repo_id, repo_type=repo_type)
        if self.existed:
            if not (force or self._is_managed_by_s2s()):
                raise S2SError(
                    f"{repo_id} exists and was not created by s2s; "
                    "choose another name, or pass --force to overwrite it"
                )
            visibility.check_existing_repository(repo_id, self.is_private())

    @property
    def url(self) -> str:
        return f"{self.api.endpoint}/{'spaces/' if self.type == 'space' else ''}{self.id}"

    def is_private(self) -> bool:
        return bool(self.api.repo_info(self.id, repo_type=self.type).private)

    def describe_visibility(self) -> str:
        return f"{self.id} is {self.visibility.describe(self.is_private())}."

    def validate_card(self, files: Files) -> None:
        """The commit validates the card too, but only after the repository has been created."""
        if CARD_PATH in files:
            RepoCard(files[CARD_PATH].decode("utf-8-sig")).validate(self.type)

    def create(self, hardware: SpaceHardware | None = None) -> None:
        self.api.create_repo(
            self.id,
            repo_type=self.type,
            private=self.visibility.private_at_creation,
            space_sdk="gradio" if self.type == "space" else None,
            space_hardware=hardware,
        )

    def upload(self, files: Files, is_managed: Callable[[str], bool]) -> str:
        """Commit `files`, delete the other managed paths, and return the head commit's hash."""
        # Become private before the commit and public after it, so that a failure exposes nothing.
        if self.existed and self.visibility.requested == "private":
            self.api.update_repo_settings(self.id, repo_type=self.type, private=True)
        commit_hash = self._create_commit(files, is_managed)
        if self.existed and self.visibility.requested == "public":
            self.api.update_repo_settings(self.id, repo_type=self.type, private=False)
        return commit_hash

    def _create_commit(self, files: Files, is_managed: Callable[[str], bool]) -> str:
        stale_paths = [
            path for path in self._list_paths() if is_managed(path) and path not in files
        ]
        additions = [CommitOperationAdd(path, content) for path, content in files.items()]
        # The Hub silently drops whatever a .gitignore in the repository matches, weights included.
        self.api.preupload_lfs_files(
            self.id, additions, repo_type=self.type, free_memory=False, gitignore_content="# none"
        )
        deletions = [CommitOperationDelete(path) for path in stale_paths]
        return self.api.create_commit(
            self.id, [*additions, *deletions], repo_type=self.type, commit_message="Upload with s2s"
        ).oid

    def _list_paths(self) -> list[str]:
        return self.api.list_repo_files(self.id, repo_type=self.type)

    def _is_managed_by_s2s(self) -> bool:
        paths = self._list_paths()
        # An interrupted first upload leaves only the Hub's initial commit.
        return MARKER_PATH in paths or (
            INITIAL_PATHS.issuperset(paths)
            and len(self.api.list_repo_commits(self.id, repo_type=self.type)) == 1
        )
