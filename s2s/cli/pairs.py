"""`s2s pairs`: the pairs as training reads them."""

import argparse
import sys
from pathlib import Path

from s2s.cli.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "pairs",
        help="print the pairs as training reads them",
        description="Print source<TAB>target for each pair, and the counts on standard error.",
    )
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a file, a directory or an archive"
    )
    add_columns_option(parser)
    parser.set_defaults(run=run_pairs)


def add_columns_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        metavar="SOURCE,TARGET",
        help="the two columns to read: headers, language codes or numbers from 1; "
        "fr,en gives French to English",
    )


def run_pairs(arguments: argparse.Namespace) -> None:
    from s2s.corpus.reading import read_corpus

    corpus = read_corpus(arguments.paths, arguments.columns)
    # Bytes, so that the output is a UTF-8 file whatever the terminal's encoding.
    sys.stdout.buffer.writelines(
        f"{source}\t{target}\n".encode() for source, target in corpus.pairs
    )
    sys.stdout.buffer.flush()
    print(corpus.format_report(), file=sys.stderr)
