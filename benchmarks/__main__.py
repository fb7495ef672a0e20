"""Measure s2s and its peers one after another, on the same sentences and cores."""

import argparse
import math
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import training, translation
from benchmarks.dev_set import DevSet
from benchmarks.machine import describe_machine, set_cpu_affinity
from benchmarks.processes import ProcessRunner
from benchmarks.report import Comparison, format_comparisons
from s2s.cli.options import add_model_option, build_range_validator
from s2s.corpus.reading import read_corpus
from s2s.errors import S2SError

LONG_SENTENCE_FRACTION = 1 / 8  # of --sentences, because each takes several times as long
# An undertrained model decodes to its maximum length, so a short run is scored on few sentences.
SCORED_SENTENCES_PER_MINUTE = 200


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add, positive_int = parser.add_argument, build_range_validator(int, 1)
    add("--dev", type=Path, required=True, metavar="PATH", help="pairs to translate and score")
    add("--long-dev", type=Path, metavar="PATH", help="pairs of long sentences, such as FLORES")
    add("--train", type=Path, nargs="+", metavar="PATH", help="pairs to train on")
    add("--only", choices=["translate", "training"], help="run one part")
    add(
        "--minutes",
        type=build_range_validator(float, 0.01),
        default=0.5,
        help="for each trainer (default: 0.5)",
    )
    add("--sentences", type=positive_int, default=1000, help="dev sentences (default: 1000)")
    add("--cores", type=positive_int, default=2, help="for every system (default: 2)")
    add("--no-fp32", action="store_true", help="train s2s in its default precision, not in fp32")
    add_model_option(parser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if arguments.only != "translate" and not arguments.train:
        parser.error("the training part needs --train; or pass --only translate")
    try:
        run_benchmarks(arguments)
    except (S2SError, OSError) as error:
        print(f"benchmarks: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def run_benchmarks(arguments: argparse.Namespace) -> None:
    dev_pairs = read_corpus([arguments.dev]).pairs
    dev, long_dev = DevSet.from_pairs(dev_pairs, arguments.sentences), None
    if arguments.long_dev:
        long_count = max(1, round(LONG_SENTENCE_FRACTION * arguments.sentences))
        long_dev = DevSet.from_pairs(read_corpus([arguments.long_dev]).pairs, long_count)
    scored_count = math.ceil(SCORED_SENTENCES_PER_MINUTE * arguments.minutes)
    training_dev = DevSet.from_pairs(dev_pairs, min(arguments.sentences, scored_count))
    comparisons: list[Comparison] = []
    with tempfile.TemporaryDirectory() as directory:
        runner = ProcessRunner(Path(directory), set_cpu_affinity(arguments.cores))
        if arguments.only != "translate":
            # Before any measurement, so that an invalid --train fails early.
            training.write_parallel_files(
                runner.directory, arguments.train, dev_pairs, training_dev
            )
        if arguments.only != "training":
            comparisons, details = translation.run_benchmark(runner, arguments.model, dev, long_dev)
            print(details, end="\n\n", flush=True)
        if arguments.only != "translate":
            use_fp32 = not arguments.no_fp32
            comparison, details = training.run_benchmark(
                runner, training_dev, arguments.minutes, use_fp32
            )
            comparisons.append(comparison)
            print(details, end="\n\n", flush=True)
    print(format_comparisons(describe_machine(runner.core_count), comparisons))


if __name__ == "__main__":
    sys.exit(main())
