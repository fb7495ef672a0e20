"""The Gradio endpoints: the public /translate, and one for each of the page's actions."""

import asyncio
import json
from collections.abc import Awaitable, Callable

import gradio as gr
from pydantic import ValidationError

from s2s.errors import S2SError
from s2s.results import Result
from s2s.ui.actions import ACTIONS, Action, RequestContext
from s2s.ui.registry import ModelRegistry
from s2s.ui.scheduler import Scheduler

MAX_CONCURRENT_TRANSLATIONS = 128  # of /translate; Gradio's queue holds the rest


def add_endpoints(registry: ModelRegistry, include_private: Callable[[gr.Request], bool]) -> None:
    scheduler = Scheduler()

    async def translate(text: str) -> dict:
        """Translates the text. Returns the translation under "text", and each sentence's words
        and attention under "sentences"."""
        try:
            with scheduler.admit_request():
                entry = await asyncio.to_thread(registry.get_entry, registry.served_name)
                return await scheduler.translate_text(entry.model, text, Result.to_dict)
        except S2SError as error:
            raise build_client_error(str(error)) from None

    def build_handler(action: type[Action]) -> Callable[[str, gr.Request], Awaitable[str]]:
        # JSON inside a string: Gradio would search a structure for files, one weight at a time.
        async def handle_request(body: str, request: gr.Request) -> str:
            context = RequestContext(registry, scheduler, include_private(request))
            try:
                with scheduler.admit_request():
                    response = await action.model_validate_json(body).run(context)
            except (S2SError, ValidationError) as error:
                response = {"error": _format_error(error), "error_type": type(error).__name__}
            return json.dumps(response, separators=(",", ":"))

        return handle_request

    gr.api(translate, api_name="translate", concurrency_limit=MAX_CONCURRENT_TRANSLATIONS)
    # The scheduler queues these. Gradio's queue would add a second round trip to each.
    for name, action in ACTIONS.items():
        gr.api(build_handler(action), api_name=name, api_visibility="undocumented", queue=False)


def build_client_error(message: str) -> gr.Error:
    """Sends `message` to the client, and logs no traceback."""
    return gr.Error(message, print_exception=False)


def _format_error(error: S2SError | ValidationError) -> str:
    if isinstance(error, S2SError):
        return str(error)
    details = error.errors()[0]
    return f"{'.'.join(map(str, details['loc'])) or 'request'}: {details['msg']}"
