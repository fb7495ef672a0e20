"""The work on a corpus that is pure Python, in chunks that run on all cores.

Worker processes import this module, so it does not import PyTorch.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from joblib import Parallel, delayed, parallel_config

from s2s.corpus.pairs import Pair
from s2s.text.sentences import split_sentences
from s2s.text.tokenizer import Tokenizer
from s2s.training.data.augmentation import Augmenter
from s2s.training.data.examples import Examples

MAX_PIECES = 100
CHUNK_SIZE = 20_000  # pairs; fixed, so that results do not depend on the core count
_MIN_PARAGRAPH_CHARACTERS = 80

SerializedTokenizer = tuple[Any, tuple[tuple[str, bytes], ...]]


def map_chunks[Result](
    function: Callable[..., Result], argument_lists: Sequence[tuple], core_count: int
) -> list[Result]:
    """`function(*arguments)` for each of `argument_lists`, whose first item is the chunk."""
    full_chunk_count = sum(len(arguments[0]) for arguments in argument_lists) // CHUNK_SIZE
    with parallel_config("loky", idle_worker_timeout=20):
        parallel = Parallel(max(1, min(core_count, full_chunk_count)), max_nbytes=None)
        return parallel(delayed(function)(*arguments) for arguments in argument_lists)


def split_chunks[Item](items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start : start + CHUNK_SIZE] for start in range(0, len(items), CHUNK_SIZE)]


def serialize_tokenizer(tokenizer: Tokenizer) -> SerializedTokenizer:
    return type(tokenizer), tuple(tokenizer.to_files().items())


@lru_cache(maxsize=1)
def _deserialize_tokenizer(serialized: SerializedTokenizer) -> Any:
    tokenizer_class, files = serialized
    return tokenizer_class.from_files(dict(files))


def split_paragraphs(pairs: Sequence[Pair], source_code: str, target_code: str) -> list[Pair]:
    """The model translates one sentence at a time, so split pairs whose sentences correspond."""
    result = []
    for pair in pairs:
        sentence_pairs = [pair]
        if len(pair.source) > _MIN_PARAGRAPH_CHARACTERS:
            sources = split_sentences(pair.source, source_code)
            targets = split_sentences(pair.target, target_code) if len(sources) > 1 else []
            parts = list(map(Pair, sources, targets))
            is_parallel = len(sources) == len(targets) > 1
            if is_parallel and all(
                0.5 < len(target) / len(source) < 2.5 for source, target in parts
            ):
                sentence_pairs = parts
        result += sentence_pairs
    return result


def encode_pairs(pairs: Sequence[Pair], serialized: SerializedTokenizer) -> Examples:
    """Leaves out pairs with no piece, or with more than `MAX_PIECES`, on either side."""
    tokenizer = _deserialize_tokenizer(serialized)
    encoded = (tokenizer.encode_pair(*pair) for pair in pairs)
    return Examples.from_pairs([p for p in encoded if all(1 < len(ids) <= MAX_PIECES for ids in p)])


def augment_examples(examples: Examples, serialized: SerializedTokenizer, seed: int) -> Examples:
    """Only the new examples."""
    augmenter = Augmenter(_deserialize_tokenizer(serialized), seed)
    return Examples.from_examples(augmenter.augment(examples))
