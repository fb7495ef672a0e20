"""Whether a repository is private or public. A user's model is published only with --public."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from s2s.errors import S2SError
from s2s.serialization.bundled import is_bundled_model
from s2s.serialization.checkpoint import Model

type Visibility = Literal["private", "public"]


@dataclass(frozen=True)
class VisibilityPolicy:
    requested: Visibility | None  # by --private or --public
    has_user_model: bool

    @classmethod
    def from_models(cls, models: Sequence[Model], requested: Visibility | None) -> Self:
        return cls(requested, not all(is_bundled_model(model.directory) for model in models))

    @property
    def is_private_by_default(self) -> bool:
        return self.has_user_model and self.requested is None

    @property
    def private_at_creation(self) -> bool | None:
        """None selects the Hub's default: public, unless the organisation sets another."""
        if self.requested is not None:
            return self.requested == "private"
        return True if self.has_user_model else None

    def check_existing_repository(self, repo_id: str, is_private: bool) -> None:
        # Making it private automatically would break the links that other people use.
        if self.is_private_by_default and not is_private:
            raise S2SError(
                f"{repo_id} is public and the upload contains your own model, so nothing was "
                "uploaded; pass --public to publish the model, or --private to make the "
                "repository private"
            )

    def describe(self, is_private: bool) -> str:
        if not is_private:
            return "public"
        if self.is_private_by_default:
            return "private, because it contains your own model; pass --public to publish it"
        return "private"
