"""The pairs that a run trains on and is scored on."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import torch

from s2s.config import MAX_CHARACTERS
from s2s.corpus.download import download_tutorial_corpus
from s2s.corpus.languages import ENGLISH, FRENCH, get_language_code
from s2s.corpus.pairs import Pair
from s2s.corpus.reading import read_corpus
from s2s.corpus.splitting import exclude_sources, hold_out
from s2s.errors import S2SError
from s2s.text import tutorial
from s2s.training.data.preprocessing import map_chunks, split_chunks, split_paragraphs
from s2s.training.settings import Settings

Languages = tuple[str, str]


class WeightedPairs(NamedTuple):
    """The pairs of all files that have the same weights."""

    pairs: Sequence[Pair]
    weight: float = 1  # how often each pair is seen in an epoch, on average
    final_weight: float = 1  # the same, in the final phase of the run


@dataclass(frozen=True)
class DatasetSplits:
    train: list[WeightedPairs]
    dev_sets: list[list[Pair]]
    languages: Languages | None
    checksum: str


def count_pairs(groups: Sequence[WeightedPairs]) -> int:
    return sum(len(group.pairs) for group in groups)


def read_dataset(settings: Settings, log_message: Callable[[str], None]) -> DatasetSplits:
    found_languages: dict[Languages, Path] = {}

    def read_pairs(paths: list[Path], label: str = "") -> list[Pair]:
        corpus = read_corpus(paths, settings.columns)
        log_message(label + corpus.format_report())
        if corpus.languages:
            found_languages.setdefault(corpus.languages, paths[0])
        return _apply_tutorial_filter(corpus.pairs) if settings.recipe else corpus.pairs

    train = [WeightedPairs(read_pairs(paths), *w) for w, paths in _group_paths(settings).items()]
    dev_sets = [read_pairs([Path(path)], "Dev set: ") for path in settings.dev]
    if len(found_languages) > 1:
        details = (f"{path} is {' to '.join(pair)}" for pair, path in found_languages.items())
        raise S2SError(f"The files are in different languages: {'; '.join(details)}.")
    languages = settings.languages or next(iter(found_languages), None)
    if settings.recipe:
        _log_tutorial_counts([pair for group in train for pair in group.pairs], log_message)

    train, dev_sets = _separate_dev_sets(train, dev_sets, settings.seed, log_message)
    checksum = _compute_checksum([*(group.pairs for group in train), *dev_sets])
    if not settings.recipe:
        train = _split_into_sentences(train, languages or (ENGLISH, FRENCH))
    return DatasetSplits(train, dev_sets, languages, checksum)


def _group_paths(settings: Settings) -> dict[tuple[float, float], list[Path]]:
    """Files with equal weights are read together, so that parallel files find each other."""
    paths = [Path(path) for path in settings.data] or [download_tutorial_corpus()]
    weights = settings.weights or (1.0,) * len(paths)
    groups: dict[tuple[float, float], list[Path]] = {}
    for path, weight, final in zip(paths, weights, settings.final_weights or weights, strict=True):
        groups.setdefault((weight, final), []).append(path)
    return groups


def _separate_dev_sets(
    train: list[WeightedPairs],
    dev_sets: list[list[Pair]],
    seed: int,
    log_message: Callable[[str], None],
) -> tuple[list[WeightedPairs], list[list[Pair]]]:
    """Hold out a dev set if none is given, and remove the dev sources from the training pairs."""
    is_explicit, pair_count = bool(dev_sets), count_pairs(train)
    dev_sets = dev_sets or [hold_out([pair for group in train for pair in group.pairs], seed)[1]]
    dev_pairs = list(chain(*dev_sets))
    train = [group._replace(pairs=exclude_sources(group.pairs, dev_pairs)) for group in train]
    if is_explicit and (excluded_count := pair_count - count_pairs(train)):
        log_message(f"Left out {excluded_count:,} pairs whose source is in a dev set.")
    dev_sets = [[pair for pair in dev if len(pair.source) <= MAX_CHARACTERS] for dev in dev_sets]
    if not (count_pairs(train) and all(dev_sets)):
        raise S2SError("No pairs are left to train on, or to score. Give more, or another --dev.")
    dev_count = sum(map(len, dev_sets))
    log_message(f"Training on {count_pairs(train):,} pairs, and scoring on {dev_count:,} others.")
    return train, dev_sets


def _apply_tutorial_filter(pairs: Sequence[Pair]) -> list[Pair]:
    normalized = (Pair(*map(tutorial.normalize, pair)) for pair in pairs)
    kept = [pair for pair in normalized if tutorial.passes_filter(*pair)]
    if not kept:
        raise S2SError("No pair passes the tutorial's filter: short, and starting like `I am`.")
    return kept


def _log_tutorial_counts(pairs: Sequence[Pair], log_message: Callable[[str], None]) -> None:
    # The tutorial counts BOS and EOS as words.
    source, target = (len({w for pair in pairs for w in pair[i].split(" ")}) + 2 for i in (0, 1))
    log_message(
        f"The tutorial's filter keeps {len(pairs):,} pairs, with {source:,} / {target:,} words."
    )


def _split_into_sentences(train: list[WeightedPairs], languages: Languages) -> list[WeightedPairs]:
    codes = [get_language_code(language) for language in languages]
    chunks = [split_chunks(group.pairs) for group in train]
    jobs = [(chunk, *codes) for chunk in chain(*chunks)]
    results = iter(map_chunks(split_paragraphs, jobs, torch.get_num_threads()))
    return [
        group._replace(pairs=[pair for _ in group_chunks for pair in next(results)])
        for group, group_chunks in zip(train, chunks, strict=True)
    ]


def _compute_checksum(splits: Sequence[Sequence[Pair]]) -> str:
    digest = hashlib.sha256()
    for pairs in splits:
        for source, target in pairs:
            digest.update(f"{source}\t{target}\n".encode())
        digest.update(b"\0")
    return digest.hexdigest()
