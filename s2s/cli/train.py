"""`s2s train`, which is also `python train.py`."""

import argparse
import sys
from dataclasses import fields
from pathlib import Path

from s2s.cli.options import Commands, build_range_validator
from s2s.cli.pairs import add_columns_option
from s2s.config import ARCHITECTURES


def register(commands: Commands) -> None:
    # No option has a default here: presets and --resume must know which ones were typed.
    parser = commands.add_parser(
        "train",
        help="train or fine-tune a model",
        description="Train a model. With no flags: the tutorial's corpus, for about 30 minutes "
        "on two cores or a few on a GPU, into a new directory under checkpoints/.",
    )
    parser.set_defaults(run=run)
    count, fraction = build_range_validator(int, 1), build_range_validator(float, 0, 1)

    add = parser.add_argument_group("data").add_argument
    add(
        "--data",
        nargs="+",
        type=_make_absolute,
        metavar="PATH",
        help="files, directories or archives",
    )
    weight = build_range_validator(float, 0, 100)
    add(
        "--weights",
        nargs="+",
        type=weight,
        metavar="W",
        help="for each path of --data, how often an epoch shows its pairs (default: 1)",
    )
    add(
        "--final-weights",
        nargs="+",
        type=weight,
        metavar="W",
        help="the same, for the last quarter of the run (default: --weights)",
    )
    add(
        "--dev",
        nargs="+",
        type=_make_absolute,
        metavar="PATH",
        help="pairs to score on; the mean BLEU selects the model (default: held out)",
    )
    add("--languages", nargs=2, metavar="NAME", help="such as German English, if no header says")
    add_columns_option(parser)

    add = parser.add_argument_group("the run").add_argument
    add("--out", type=Path, metavar="DIR", help="an unused directory (default: checkpoints/run-N)")
    add("--from", dest="start_from", metavar="M", help="fine-tune this model, such as default")
    add(
        "--grow",
        action="store_const",
        const=True,
        help="with --from: a new vocabulary, and more --encoder-layers if given",
    )
    add("--resume", action="store_true", help="continue the run in --out, or the latest one")
    add(
        "--minutes",
        type=build_range_validator(float, 0.001),
        metavar="N",
        help="fit the run into this time",
    )
    add("--epochs", type=count, metavar="N", help="passes over the pairs")
    add("--steps", type=count, metavar="N", help="updates")
    add("--device", metavar="D", help="cpu, cuda or cuda:N (default: cuda if there is one)")
    add("--seed", type=build_range_validator(int, 0, 2**32 - 1), metavar="N")

    add = parser.add_argument_group("the model").add_argument
    add("--arch", choices=ARCHITECTURES)
    add("--recipe", choices=["tutorial"], help="text handling and settings of the PyTorch tutorial")
    add("--embedding", type=build_range_validator(int, 4, 4096), metavar="E")
    add("--hidden", type=build_range_validator(int, 4, 4096), metavar="H")
    add(
        "--encoder-layers",
        type=build_range_validator(int, 1, 12),
        metavar="N",
        help="for --arch default",
    )
    add("--source-vocabulary", type=count, metavar="V", help="maximum subword count")
    add("--target-vocabulary", type=count, metavar="V", help="maximum subword count")

    add = parser.add_argument_group("learning").add_argument
    add("--optimizer", choices=["muon", "adam", "sgd"])
    add("--learning-rate", type=build_range_validator(float, 1e-9), metavar="R")
    add("--batch-tokens", type=count, metavar="N", help="target pieces in one update")
    add("--dropout", type=build_range_validator(float, 0, 0.9), metavar="P")
    add("--label-smoothing", type=build_range_validator(float, 0, 0.9), metavar="P")
    add(
        "--teacher-forcing",
        type=fraction,
        metavar="P",
        help="fraction of sentences fed the true target",
    )
    add(
        "--guidance",
        type=build_range_validator(float, 0),
        metavar="W",
        help="alignment loss weight; 0 for none",
    )


def _make_absolute(path: str) -> str:
    """So that --resume finds the files from any directory."""
    return str(Path(path).expanduser().absolute())


def run(arguments: argparse.Namespace) -> int:
    from s2s.training.report import INSTALLED_LAUNCHER, Launcher
    from s2s.training.run import train
    from s2s.training.settings import Settings

    values = {field.name: getattr(arguments, field.name) for field in fields(Settings)}
    overrides = {
        k: tuple(v) if isinstance(v, list) else v for k, v in values.items() if v is not None
    }
    is_in_clone = Path(sys.argv[0]).name == "train.py"
    launcher = Launcher("python train.py", "python app.py") if is_in_clone else INSTALLED_LAUNCHER
    finished = train(overrides, arguments.out, arguments.resume, arguments.device, launcher)
    return 0 if finished else 130
