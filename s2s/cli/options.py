"""Options and argument types that several commands share."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from s2s.config import DEFAULT_MODEL
from s2s.serialization.loading import load

if TYPE_CHECKING:
    from s2s.serialization.checkpoint import Model

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="M",
        help="a directory, a name in ./checkpoints, a bundled model or a Hub id (default: default)",
    )


def add_device_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", default="cpu", metavar="DEVICE", help="cpu, cuda or cuda:N (default: cpu)"
    )


def load_model(
    name: str | os.PathLike[str], optimize: bool = False, device: str = "cpu"
) -> "Model":
    """Load the value of --model, and print a warning for each optional file that is unreadable."""
    model = load(name, optimize, device)
    for warning in model.warnings:
        print(f"s2s: warning: {model.name}: {warning}", file=sys.stderr)
    return model


def build_range_validator[Number: (int, float)](
    number_type: type[Number], minimum: float, maximum: float = math.inf
) -> Callable[[str], Number]:
    """Return an argparse type that accepts a finite number in [`minimum`, `maximum`]."""

    def parse_number(text: str) -> Number:
        value = number_type(text)
        if not (-math.inf < value < math.inf and minimum <= value <= maximum):
            bounds = (
                f"at least {minimum}" if maximum == math.inf else f"from {minimum} to {maximum}"
            )
            raise argparse.ArgumentTypeError(f"must be {bounds}, not {text}")
        return value

    parse_number.__name__ = number_type.__name__  # argparse reports "invalid <__name__> value"
    return parse_number
