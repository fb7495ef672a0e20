"""The `s2s` command. Each module registers subcommands, and defers heavy imports to them."""

import argparse
import os
import sys
from collections.abc import Sequence

from s2s.cli import app, hub, pairs, score, train, translate
from s2s.errors import S2SError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="s2s", description="Translate English to French and see the model's attention."
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (app, translate, score, train, pairs, hub):
        module.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except BrokenPipeError:
        # The pipe was closed, as by `head`. Redirect stdout, or the flush at exit fails again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (S2SError, OSError) as error:
        print(f"s2s: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
