"""Convert the Hub client's exceptions to one-line errors that give the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    LocalTokenNotFoundError,
    OfflineModeIsEnabled,
)
from huggingface_hub.utils import httpx
from yaml import YAMLError

from s2s.errors import S2SError

LOGIN_HINT = "run `hf auth login`, or set HF_TOKEN, with a write token"


@contextmanager
def wrap_hub_errors(repo_id: str, access: str = "write", plan_hint: str = "") -> Iterator[None]:
    """`access` is the permission needed; `plan_hint` explains a limit of the account's plan."""
    try:
        yield
    except LocalTokenNotFoundError as error:
        raise S2SError(f"no Hugging Face token; {LOGIN_HINT}") from error
    # The client raises RuntimeError for a failed transfer, and the last two for an invalid card.
    except (httpx.HTTPError, OfflineModeIsEnabled, RuntimeError, ValueError, YAMLError) as error:
        if http_error := find_http_error(error):
            message = _format_http_error(http_error, repo_id, access, plan_hint)
        elif isinstance(error, httpx.HTTPError | OfflineModeIsEnabled):
            message = f"cannot reach the Hub ({error}); check the network and try again"
        else:
            message = f"{repo_id}: {error}"
        raise S2SError(collapse_whitespace(message)) from error


def find_http_error(error: BaseException | None) -> HfHubHTTPError | None:
    """Return the first error response in the chain of causes; the client often wraps it."""
    while error is not None and not isinstance(error, HfHubHTTPError):
        error = error.__cause__
    return error


def _format_http_error(error: HfHubHTTPError, repo_id: str, access: str, plan_hint: str) -> str:
    if isinstance(error, GatedRepoError):
        return f"{repo_id} is gated; request access on its Hub page, then run `hf auth login`"
    status = error.response.status_code
    reason = error.server_message or f"HTTP {status}"
    match status:
        case HTTPStatus.UNAUTHORIZED:
            return f"the Hub rejected the token; run `hf auth login` with a {access} token"
        case HTTPStatus.PAYMENT_REQUIRED:
            return f"this needs a paid plan ({reason}); {plan_hint or 'see your billing settings'}"
        case HTTPStatus.FORBIDDEN:
            # The Hub returns 403 both for a missing permission and for a missing plan.
            hint = f"use a token with {access} access to {repo_id}"
            if plan_hint:
                hint += f"; also, {plan_hint}"
            return f"the Hub denied access ({reason}); {hint}"
        case HTTPStatus.TOO_MANY_REQUESTS:
            return "the Hub's rate limit is exceeded (HTTP 429); wait a few minutes and try again"
    return f"the Hub request for {repo_id} failed ({reason}); try again"


def collapse_whitespace(message: str) -> str:
    return " ".join(message.split())
