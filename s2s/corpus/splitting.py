"""Holding out a dev set that shares no source sentence with the training pairs."""

import random
import unicodedata
from collections.abc import Sequence

from s2s.corpus.pairs import Pair
from s2s.errors import S2SError

DEV_FRACTION = 0.1
MAX_DEV_SENTENCES = 1000

_ASCII_NON_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())


def compute_source_key(sentence: str) -> bytes:
    """A key that is equal for sentences that differ only in case, spacing and punctuation."""
    folded = sentence.casefold()
    if not folded.isascii():
        folded = unicodedata.normalize("NFKC", folded)
        folded = "".join(c for c in folded if unicodedata.category(c)[0] not in "PZC")
    # Deleting bytes is several times faster than a regular expression on a large corpus.
    return folded.encode().translate(None, _ASCII_NON_ALPHANUMERIC)


def hold_out(pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Split `pairs` into (train, dev), in order. Pairs with the same source stay together."""
    keys = [compute_source_key(pair.source) for pair in pairs]
    unique_keys = list(dict.fromkeys(keys))
    if len(unique_keys) < 2:
        raise S2SError(
            "holding out a dev set requires at least 2 distinct source sentences; "
            "add pairs, or pass --dev"
        )
    dev_size = min(MAX_DEV_SENTENCES, max(1, round(DEV_FRACTION * len(unique_keys))))
    dev_keys = set(random.Random(seed).sample(unique_keys, dev_size))
    train: list[Pair] = []
    dev: list[Pair] = []
    for pair, key in zip(pairs, keys, strict=True):
        (dev if key in dev_keys else train).append(pair)
    return train, dev


def exclude_sources(pairs: Sequence[Pair], dev: Sequence[Pair]) -> list[Pair]:
    """The pairs whose source sentence is not in `dev`."""
    dev_keys = {compute_source_key(pair.source) for pair in dev}
    return [pair for pair in pairs if compute_source_key(pair.source) not in dev_keys]
