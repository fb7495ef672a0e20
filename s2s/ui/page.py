"""The Gradio app: a text input, the markup around it, and the server's settings."""

import os
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from s2s.config import MAX_CHARACTERS
from s2s.serialization.checkpoint import Model
from s2s.ui.endpoints import MAX_CONCURRENT_TRANSLATIONS, add_endpoints, build_client_error
from s2s.ui.privacy import is_private_session
from s2s.ui.registry import ModelRegistry

STATIC_DIRECTORY = Path(__file__).parent / "static"
# The URL changes with the files, so that no browser mixes cached modules with new ones.
STATIC_ROUTE = f"s2s-{max(int(path.stat().st_mtime) for path in STATIC_DIRECTORY.iterdir())}"

# Gradio loads its theme from the app's root URL. When embedded, document.baseURI is the host's.
LOAD_SCRIPT = f"""
const theme = [...document.querySelectorAll('link[href*="/theme.css?v="]')].at(-1);
import(new URL("{STATIC_ROUTE}/main.js", theme.href));
"""

MAX_QUEUE_SIZE = 512
MAX_REQUEST_BYTES = 2_000_000


class Page(gr.Blocks):
    def __init__(self, model: Model, show_examples: bool = False) -> None:
        # By default, Gradio summarises its whole request log with pandas after every request.
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(10**12))
        os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", str(MAX_QUEUE_SIZE))
        super().__init__(title="s2s: see attention", analytics_enabled=False, fill_width=True)
        with self:
            with gr.HTML(
                html_template=(STATIC_DIRECTORY / "page.html").read_text(encoding="utf-8"),
                js_on_load=LOAD_SCRIPT,
                apply_default_css=False,
                elem_id="s2s",
            ):
                gr.Textbox(  # text-input.js fills it, since the markup is public
                    label=model.config.source_language,
                    placeholder=f"Up to {MAX_CHARACTERS:,} characters",
                    max_lines=4,
                    interactive=True,
                    submit_btn="Translate",
                    elem_id="text-input",
                )
            add_endpoints(
                ModelRegistry(model),
                lambda request: show_examples or is_private_session(self, request),
            )
        self.queue(max_size=MAX_QUEUE_SIZE, api_open=False)

    def launch(self, *args: Any, **options: Any) -> Any:
        """Adds the page's styles and limits, so that a plain `demo.launch()` has them too."""
        fonts = [gr.themes.Font(name) for name in ("system-ui", "sans-serif")]
        styles = "".join(
            path.read_text(encoding="utf-8") for path in sorted(STATIC_DIRECTORY.glob("*.css"))
        )
        settings: dict[str, Any] = {
            "theme": gr.themes.Base(primary_hue="blue", neutral_hue="slate", font=fonts),
            "head": f"<style>{styles}</style>",  # Gradio's `css` would rewrite the selectors
            "footer_links": ["api"],
            "ssr_mode": False,
            "run_history": False,
            "enable_monitoring": False,
            "max_file_size": 0,
            "max_threads": MAX_CONCURRENT_TRANSLATIONS,  # it bounds asynchronous handlers too
            "state_session_capacity": MAX_QUEUE_SIZE,
            "app_kwargs": {
                "routes": [Mount(f"/{STATIC_ROUTE}", StaticFiles(directory=STATIC_DIRECTORY))],
                "middleware": [Middleware(RequestBodyLimitMiddleware, MAX_REQUEST_BYTES)],
            },
        }
        return super().launch(*args, **settings | options)

    async def preprocess_data(self, block_fn: Any, inputs: list, *args: Any, **options: Any) -> Any:
        """Every endpoint takes one string. Gradio would try to fetch what looks like a file."""
        if len(inputs) != 1 or not isinstance(inputs[0], str):
            raise build_client_error("expected one argument, a string")
        return await super().preprocess_data(block_fn, inputs, *args, **options)
