"""Translates texts: the one decoding path of the page, the commands and the Python API."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import batched, chain, islice

from s2s.acceleration import hardware
from s2s.config import DEFAULT_BEAM, MAX_BEAM, MAX_CHARACTERS
from s2s.decoding.candidates import attach_candidates, has_repetition
from s2s.decoding.segmentation import segment_text, split_source
from s2s.decoding.sentence_search import decode_forced, search_sources
from s2s.errors import S2SError
from s2s.results import Result, Sentence
from s2s.serialization.checkpoint import Model
from s2s.text.tokenizer import EncodedSource

MAX_UNSPLIT_LENGTH = 6  # pieces; splitting a shorter source does not help
MAX_RETRIES = 2  # each halves the source; the limit bounds the work for degenerate input
FORCED_PLACEHOLDER_PROBABILITY = 0.002
MAX_BATCH_TEXTS = 2048
_BATCH_KILOBYTES = 30_000  # about the size of the CPU cache


def evaluate(model: Model, text: str, beam: int = DEFAULT_BEAM) -> Result:
    """Translates a text, and keeps each sentence's attention and the beam's other candidates."""
    return evaluate_many(model, [text], beam, candidates=beam)[0]


def translate(model: Model, lines: Iterable[str], beam: int = DEFAULT_BEAM) -> list[str]:
    """The translation of each text. Batching makes it much faster than `evaluate` in a loop."""
    if isinstance(lines, str):
        raise S2SError("translate takes a list of texts. For one text, use evaluate.")
    return [
        result.text
        for texts in batched(lines, MAX_BATCH_TEXTS)
        for result in evaluate_many(model, texts, beam, with_confidence=False)
    ]


def evaluate_many(
    model: Model,
    texts: Sequence[str],
    beam: int = DEFAULT_BEAM,
    candidates: int = 0,
    with_confidence: bool = True,
) -> list[Result]:
    """Translates `texts` in batches, with up to `candidates` candidates for each sentence.

    `with_confidence=False` is faster, but `Sentence.confidence` then ignores word boundaries.
    """
    if not (isinstance(beam, int) and 1 <= beam <= MAX_BEAM):
        raise S2SError(f"The beam must be a whole number from 1 to {MAX_BEAM}, not {beam!r}.")
    with hardware.disable_gc() if len(texts) > 1 else nullcontext():
        segmented_texts = [list(segment_text(model, check_text(text))) for text in texts]
        sources = [source for segments in segmented_texts for _, source in segments]
        translations = iter(translate_sources(model, sources, beam, candidates, with_confidence))
        return [
            build_result([gap for gap, _ in segments], islice(translations, len(segments)))
            for segments in segmented_texts
        ]


def check_text(text: str) -> str:
    if not isinstance(text, str):
        raise S2SError(f"Expected text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise S2SError(f"The text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return text


def build_result(segment_gaps: Iterable[str], translations: Iterable[list[Sentence]]) -> Result:
    """Joins the gaps of `segment_text` with the output of `translate_sources`."""
    sentences: list[Sentence] = []
    gaps: list[str] = []
    for gap, parts in zip(segment_gaps, translations, strict=True):
        sentences += parts
        gaps += [gap] + [" "] * (len(parts) - 1)
    return Result(tuple(sentences), tuple(gaps))


def translate_sources(
    model: Model,
    sources: Sequence[EncodedSource],
    beam: int = DEFAULT_BEAM,
    candidates: int = 0,
    with_confidence: bool = True,
    max_retries: int = MAX_RETRIES,
) -> list[list[Sentence]]:
    """Each source's translation: one sentence, or several parts if it had to be split."""
    translations: list[list[Sentence]] = [[] for _ in sources]
    retries: dict[int, list[EncodedSource]] = {}

    def translate_batch(indices: list[int]) -> None:
        batch = [sources[index] for index in indices]
        results = search_sources(
            model, batch, beam, max(candidates, 1), record_boundaries=with_confidence
        )
        for index, source, hypotheses in zip(indices, batch, results, strict=True):
            sentence = attach_candidates(hypotheses) if candidates else hypotheses[0]
            translations[index] = [sentence]
            # A decoder that has lost its alignment usually recovers on shorter input.
            can_retry = max_retries > 0 and _is_degenerate(model, sentence)
            if can_retry and (halves := split_source(model, source)):
                retries[index] = halves

    def copy_batch(indices: list[int]) -> None:
        batch = [sources[index] for index in indices]
        targets = [model.tokenizer.encode_target(source.tokens.text, source) for source in batch]
        for index, sentence in zip(indices, decode_forced(model, batch, targets), strict=True):
            translations[index] = [sentence]

    for process_batch, translatable in ((translate_batch, True), (copy_batch, False)):
        lengths = {
            index: len(source.tokens.ids)
            for index, source in enumerate(sources)
            if source.translatable == translatable
        }
        hardware.run_in_thread_pool(process_batch, _group_by_length(lengths, beam))
    if retries:
        halves = [*chain(*retries.values())]
        parts = translate_sources(model, halves, beam, candidates, with_confidence, max_retries - 1)
        for index, first, second in zip(retries, parts[::2], parts[1::2], strict=True):
            translations[index] = first + second
    return translations


def _group_by_length(lengths: dict[int, int], beam: int) -> list[list[int]]:
    """Batches of indices with similar lengths, longest first, that need about equal memory."""
    remaining, batches = sorted(lengths, key=lengths.__getitem__, reverse=True), []
    while remaining:
        # In kilobytes: scores for each source piece and each hypothesis, and the encoder states.
        length = lengths[remaining[0]]
        batch_size = max(1, _BATCH_KILOBYTES // (20 * length + beam * (40 + 3 * length)))
        batches.append(remaining[:batch_size])
        del remaining[:batch_size]
    return batches


def _is_degenerate(model: Model, sentence: Sentence) -> bool:
    if len(sentence.source.ids) <= MAX_UNSPLIT_LENGTH:
        return False
    # The placeholder constraint appends a missing placeholder just before EOS.
    has_forced_placeholder = (
        sentence.target.ids[-2] in model.tokenizer.placeholder_ids
        and sentence.piece_probabilities[-2] < FORCED_PLACEHOLDER_PROBABILITY
    )
    return has_forced_placeholder or has_repetition(sentence)
