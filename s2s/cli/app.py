"""`s2s app` and `s2s plot`: the heatmap in a browser, and in a file."""

import argparse
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from s2s.cli.options import Commands, add_model_option, build_range_validator
from s2s.config import DEFAULT_MODEL
from s2s.errors import S2SError

if TYPE_CHECKING:
    from s2s.ui.page import Page

GIL_SWITCH_SECONDS = 0.0001


def register(commands: Commands) -> None:
    app = commands.add_parser(
        "app", help="serve the page", epilog="The variable S2S_MODEL changes --model's default."
    )
    add_model_option(app)
    # If None, these follow Gradio's environment variables, which a Space sets.
    app.add_argument("--host", metavar="H", help="the address to listen on (default: 127.0.0.1)")
    app.add_argument(
        "--port",
        type=build_range_validator(int, 1, 65535),
        metavar="P",
        help="the port (default: the first free one from 7860)",
    )
    app.add_argument(
        "--show-examples",
        action="store_true",
        help="show every visitor the dev sentences of your own models"
        " (default: only if the page is bound to loopback and not shared)",
    )
    app.set_defaults(run=run_app, model=os.environ.get("S2S_MODEL") or DEFAULT_MODEL)

    plot = commands.add_parser("plot", help="save a text's attention heatmap")
    plot.add_argument("text", metavar="TEXT")
    plot.add_argument("--out", required=True, type=Path, metavar="FILE", help=".png, .svg or .pdf")
    add_model_option(plot)
    plot.set_defaults(run=run_plot)


def run_app(options: argparse.Namespace) -> None:
    serve(open_page(options), options)


def open_page(options: argparse.Namespace) -> "Page":
    from s2s.acceleration.hardware import use_single_thread
    from s2s.serialization.loading import load

    use_single_thread()
    # Before Gradio's slow import, so that a wrong name fails quickly.
    model = load(options.model, optimize=True)

    from s2s.ui.page import Page

    return Page(model, options.show_examples)


def serve(page: "Page", options: argparse.Namespace) -> None:
    # Each tensor operation releases the GIL, and would wait 5 ms for a busy thread to return it.
    sys.setswitchinterval(GIL_SWITCH_SECONDS)
    gc.freeze()  # or each full collection pauses every request to scan the imported modules
    try:
        page.launch(server_name=options.host, server_port=options.port)
    except OSError as error:
        raise S2SError(
            "cannot bind the server: the port is in use or the address is not local;"
            " try another --port or --host"
        ) from error


def run_plot(options: argparse.Namespace) -> None:
    from s2s.plots import get_figure_format, save_heatmap

    get_figure_format(options.out)  # fails before the slow imports

    from s2s import evaluate, load

    model = load(options.model, optimize=True)
    result = evaluate(model, options.text)
    config = model.config
    save_heatmap(result.sentences, options.out, config.source_language, config.target_language)
    print(result.text)
