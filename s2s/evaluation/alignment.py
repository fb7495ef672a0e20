"""Word links read off the decoder's attention, and their error against gold links."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from s2s.decoding.steering import force
from s2s.errors import S2SError
from s2s.results import TokenizedText
from s2s.serialization.checkpoint import Model
from s2s.text.tutorial import normalize
from s2s.text.words import clean

Links = set[tuple[int, int]]  # (source word, target word), counted from 0


class GoldLinks(NamedTuple):
    sure: Links
    possible: Links  # the sure ones included


def parse_gold_links(text: str) -> GoldLinks | None:
    """Reads `1-2 3p4`, counted from 1, where `p` marks a possible link. None for other text."""
    matches = [re.fullmatch(r"(\d+)([-p])(\d+)", link) for link in text.split()]
    if not matches or not all(matches):
        return None
    links = [((int(m[1]) - 1, int(m[3]) - 1), m[2]) for m in matches if m]
    return GoldLinks({link for link, kind in links if kind == "-"}, {link for link, _ in links})


def align_words(model: Model, source: str, target: str) -> Links:
    """Forces `target`, and links each of its space-separated words to the most attended one."""
    sentence = force(model, source, target)
    if sentence.piece_attention is None:
        raise S2SError(f"The {model.config.network.arch} architecture has no attention.")
    columns, rows = (
        _map_pieces_to_tokens(model, sentence.source, source),
        _map_pieces_to_tokens(model, sentence.target, target),
    )
    weights = rows.T @ sentence.piece_attention @ columns
    return {(int(row.argmax()), index) for index, row in enumerate(weights) if row.any()}


def _map_pieces_to_tokens(
    model: Model, tokenized: TokenizedText, original: str
) -> NDArray[np.float32]:
    """[pieces, space-separated words]. Spacing may have changed, so characters are counted."""
    normalize_token = normalize if model.config.tokenizer == "tutorial" else clean
    ends = np.cumsum([len(normalize_token(token).replace(" ", "")) for token in original.split()])
    starts = [len(tokenized.text[:start].replace(" ", "")) for start, _ in tokenized.spans]
    token_of_word = np.searchsorted(ends, starts, side="right")
    token_of_word[-1] = len(ends)  # EOS belongs to no token
    return tokenized.membership @ np.eye(len(ends) + 1, dtype=np.float32)[token_of_word, :-1]


def align_diagonally(source: str, target: str) -> Links:
    """The baseline: each target word links to the same relative source position."""
    source_count, target_count = len(source.split()), len(target.split())
    return {
        (int((index + 0.5) * source_count / target_count), index) for index in range(target_count)
    }


def compute_error_rate(predicted: Sequence[Links], gold: Sequence[GoldLinks]) -> float:
    """The alignment error rate of Och and Ney (2003), in per cent."""
    pairs = list(zip(predicted, gold, strict=True))
    match_count = sum(
        len(links & expected.sure) + len(links & expected.possible) for links, expected in pairs
    )
    total = sum(len(links) + len(expected.sure) for links, expected in pairs)
    return round(100 * (1 - match_count / max(total, 1)), 2)
