"""Whether a reply may contain sentences from the user's own corpus."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import gradio as gr

PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def is_private_session(page: gr.Blocks, request: gr.Request) -> bool:
    """True if `page` is bound to loopback and not shared, and `request` reached it directly.

    Gradio sets these attributes in `launch`, from its arguments and its environment variables.
    """
    if not page.is_running or page.share or page.space_id or page.root_path:
        return False
    # A tunnel or a reverse proxy connects from loopback too, so only the headers reveal it.
    headers = request.headers
    return (
        _is_loopback(page.server_name)
        and _is_loopback(headers.get("host", ""))
        and not any(name in headers for name in PROXY_HEADERS)
    )


def _is_loopback(authority: str) -> bool:
    """`authority` is a host name or an IP address, with an optional port."""
    with suppress(ValueError):
        hostname = urlsplit(f"//{authority}").hostname or ""
        return hostname == "localhost" or ip_address(hostname).is_loopback
    return False
