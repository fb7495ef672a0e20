"""`s2s score` and `s2s align`: a model against reference translations and gold word links."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from s2s.cli.options import Commands, add_device_option, add_model_option
from s2s.cli.pairs import add_columns_option
from s2s.errors import S2SError

if TYPE_CHECKING:
    from s2s.corpus.pairs import Corpus
    from s2s.serialization.checkpoint import Model


def register(commands: Commands) -> None:
    score = commands.add_parser(
        "score",
        help="BLEU and chrF on a file of pairs",
        description="Rows that share their source sentence are references for one translation.",
    )
    score.add_argument("--ignore-case", action="store_true")
    score.set_defaults(run=run_score)
    align = commands.add_parser(
        "align",
        help="word links from the attention, for a file of pairs",
        description="Print a line of source-target links for each pair, counted from 0 over "
        "space-separated words. If a third column holds gold links (counted from 1; 1-2 sure, "
        "1p2 possible), the alignment error rate goes to standard error.",
    )
    align.set_defaults(run=run_align)
    for parser in (score, align):
        parser.add_argument("path", type=Path, metavar="PATH")
        add_columns_option(parser)
        add_model_option(parser)
        add_device_option(parser)


def _load_model_and_corpus(arguments: argparse.Namespace) -> tuple["Model", "Corpus"]:
    from s2s.corpus.reading import read_corpus

    corpus = read_corpus([arguments.path], arguments.columns)
    for message in corpus.format_skip_messages():
        print(message, file=sys.stderr)

    from s2s.serialization.loading import load

    return load(arguments.model, optimize=True, device=arguments.device), corpus


def run_score(arguments: argparse.Namespace) -> None:
    from s2s.evaluation import bleu

    model, corpus = _load_model_and_corpus(arguments)

    from s2s.decoding.translation import translate

    groups = bleu.group_model_references(model, corpus.pairs)
    inputs = translate(model, groups), list(groups.values()), arguments.ignore_case
    print(f"BLEU {bleu.compute_bleu(*inputs):.2f}\nchrF {bleu.compute_chrf(*inputs):.2f}")
    print(f"{len(groups):,} sentences, {len(corpus.pairs):,} references", file=sys.stderr)


def run_align(arguments: argparse.Namespace) -> int:
    from s2s.evaluation import alignment

    model, corpus = _load_model_and_corpus(arguments)
    if not model.has_attention:
        raise S2SError(f"{model.name} has no attention to read links from.")
    predicted, failed = [], False
    for number, pair in enumerate(corpus.pairs, 1):
        try:
            predicted.append(alignment.align_words(model, *pair))
        except S2SError as error:
            print(f"s2s: pair {number}: {error}", file=sys.stderr)
            predicted.append(set())
            failed = True
        print(" ".join(f"{i}-{j}" for i, j in sorted(predicted[-1], key=lambda link: link[::-1])))
    gold = {
        i: links
        for i, text in enumerate(corpus.extras)
        if (links := alignment.parse_gold_links(text))
    }
    if gold:
        expected = list(gold.values())
        error_rate = alignment.compute_error_rate([predicted[i] for i in gold], expected)
        baseline = alignment.compute_error_rate(
            [alignment.align_diagonally(*corpus.pairs[i]) for i in gold], expected
        )
        print(
            f"AER {error_rate:.2f}% on {len(gold):,} pairs (a diagonal: {baseline:.2f}%)",
            file=sys.stderr,
        )
    return int(failed)
