"""The default tokenizer: normalization, placeholders and subwords."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from s2s.results import TokenizedText
from s2s.text import placeholders
from s2s.text.corpus_statistics import count_corpus
from s2s.text.detokenizer import detokenize, transfer_spans
from s2s.text.language_detection import is_target_language
from s2s.text.lexicon import Lexicon
from s2s.text.normalizer import Normalizer, infer_final_punctuation, rejoin_contractions
from s2s.text.notes import TARGET_LANGUAGE_NOTE, build_notes
from s2s.text.pieces import SubwordVocabulary
from s2s.text.placeholders import CHARACTER_SET, CHARACTERS, Kind, PlaceholderAllocator
from s2s.text.preprocessor import Preprocessor
from s2s.text.schema import SubwordSchema
from s2s.text.spelling import find_corrections
from s2s.text.tokenizer import EncodedSource, Spacing
from s2s.text.typography import Typography, standardize_spacing
from s2s.text.values import ValueFormatter
from s2s.text.words import NON_LEXICAL_KINDS, Word, clean, split_words

FILES = ("source.model", "target.model", "tokenizer.json")
_SOURCE_LENGTH_BOUNDS = (24, 60)
_MAX_VERBATIM_WORD_PIECES = 20
_SAMPLE_SIZE = 30_000  # pairs from which typography and lengths are estimated

Pairs = Sequence[tuple[str, str]]


class SubwordTokenizer:
    max_target_length = 200

    def __init__(
        self,
        preprocessor: Preprocessor,
        source: SubwordVocabulary,
        target: SubwordVocabulary,
        max_source_length: int,
        length_ratio: float,
    ) -> None:
        self.preprocessor, self.source, self.target = preprocessor, source, target
        self.max_source_length, self.length_ratio = max_source_length, length_ratio
        self.source_size, self.target_size = source.size, target.size
        self.source_word_starts, self.target_word_starts = source.word_starts, target.word_starts
        self.placeholder_ids = placeholders.IDS[: 2 * source.slot_count]

    @classmethod
    def from_corpus(
        cls,
        pairs: Pairs,
        source_size: int,
        target_size: int,
        language_codes: tuple[str, str],
    ) -> "SubwordTokenizer":
        """`language_codes` select the number and time formats; with "", values are copied."""
        source_statistics, target_statistics = count_corpus(pairs)
        target_counts = target_statistics.count_forms()
        preprocessor = Preprocessor(
            Lexicon.from_corpus(source_statistics, (source for source, _ in pairs)),
            _learn_typography(pairs),
            ValueFormatter(*language_codes),
            frozenset(
                form
                for form, count in target_counts.items()
                if count > target_counts.get(form.lower(), 0)
            ),
        )
        source_forms: Counter[str] = Counter()
        target_forms: Counter[str] = Counter()
        for pair in pairs:
            forms = preprocessor.process_pair(*pair, len(CHARACTERS))
            source_forms.update(forms[0])
            target_forms.update(forms[1])
        source = SubwordVocabulary.from_forms(
            source_forms, source_size, source_statistics.is_storable
        )
        target = SubwordVocabulary.from_forms(
            target_forms, target_size, target_statistics.is_storable
        )
        tokenizer = cls(preprocessor, source, target, _SOURCE_LENGTH_BOUNDS[1], 1.0)
        lengths = np.array([[*map(len, tokenizer.encode_pair(*pair))] for pair in _sample(pairs)])
        max_source_length = int(np.clip(np.percentile(lengths[:, 0], 99), *_SOURCE_LENGTH_BOUNDS))
        length_ratio = round(float(lengths[:, 1].sum() / lengths[:, 0].sum()), 3)
        return cls(preprocessor, source, target, max_source_length, length_ratio)

    def adapt_to_corpus(self, pairs: Pairs) -> "SubwordTokenizer":
        """For fine-tuning: the same subwords, with the words and capitalization of `pairs`."""
        # A placeholder copies a name reliably, so even a frequent one need not be published.
        statistics = count_corpus(pairs, stores_copied_names=False)[0]
        lexicon = Lexicon.from_corpus(statistics, (source for source, _ in pairs))
        typography = replace(
            self.preprocessor.typography, capitalizes=_learn_typography(pairs).capitalizes
        )
        return self._replace(self.preprocessor.lexicon.merge(lexicon), typography)

    def extend_lexicon(self, pairs: Pairs) -> "SubwordTokenizer":
        """Add the words of `pairs`. Much faster than `from_corpus`, as it tokenizes no sentence."""
        lexicon = self.preprocessor.lexicon.add_counts(count_corpus(pairs)[0].count_forms())
        return self._replace(lexicon, self.preprocessor.typography)

    def _replace(self, lexicon: Lexicon, typography: Typography) -> "SubwordTokenizer":
        preprocessor = replace(self.preprocessor, lexicon=lexicon, typography=typography)
        return type(self)(
            preprocessor, self.source, self.target, self.max_source_length, self.length_ratio
        )

    def encode_pair(self, source: str, target: str) -> tuple[list[int], list[int]]:
        forms = self.preprocessor.process_pair(source, target, self.source.slot_count)
        return self.source.encode_sentence(forms[0]), self.target.encode_sentence(forms[1])

    def encode_source(self, text: str, continues: bool = False) -> EncodedSource:
        text, lexicon, typography = (
            clean(text),
            self.preprocessor.lexicon,
            self.preprocessor.typography,
        )
        words = split_words(text)
        if is_target_language(words, lexicon, self.target, typography):
            return self._encode_verbatim(text, words, continues)
        words = rejoin_contractions(words, lexicon)
        corrections = find_corrections(words, lexicon)
        allocator = PlaceholderAllocator(self.source.slot_count)
        normalizer = Normalizer(lexicon, self.preprocessor.formatter, allocator, text, corrections)
        words, forms = normalizer.normalize(words, continues)
        translatable = any(
            word.kind in ("word", "name") and form not in CHARACTER_SET
            for word, form in zip(words, forms, strict=True)
        )
        punctuation = infer_final_punctuation(words, forms, lexicon) if translatable else ""
        return EncodedSource(
            tokens=self._encode_words(text, words, forms, punctuation, allocator.source_texts),
            notes=build_notes(words, forms, corrections, lexicon),
            placeholder_values=allocator.target_texts,
            placeholder_spacing=_get_markup_spacing(words, forms),
            translatable=translatable,
            copied_text="" if translatable else _fill_placeholders(words, forms, allocator),
            overflowed=allocator.overflowed,
            continues=continues,
        )

    def _encode_verbatim(self, text: str, words: list[Word], continues: bool) -> EncodedSource:
        """The network reads plain subwords, except for a word that has too many to fit."""
        allocator = PlaceholderAllocator(self.source.slot_count)
        forms = [
            allocator.allocate(Kind.NAME, word.text, word.text) or word.text
            if len(self.source.encode(word.text)) > _MAX_VERBATIM_WORD_PIECES
            else word.text
            for word in words
        ]
        return EncodedSource(
            tokens=self._encode_words(text, words, forms, "", allocator.source_texts),
            notes=(TARGET_LANGUAGE_NOTE,),
            placeholder_values=allocator.target_texts,
            translatable=False,
            copied_text=text,
            overflowed=allocator.overflowed,
            continues=continues,
        )

    def _encode_words(
        self,
        text: str,
        words: Sequence[Word],
        forms: Sequence[str],
        inferred_punctuation: str,
        placeholder_labels: Mapping[int, str],
    ) -> TokenizedText:
        # Inferred punctuation has no word of its own: its pieces belong to the EOS token's word.
        spaced_forms = [*standardize_spacing(words, forms, is_source=True), inferred_punctuation]
        groups = [self.source.encode(form) for form in spaced_forms]
        spans = [(word.start, word.end) for word in words]
        return self.source.build_tokenized_text(text, groups, spans, placeholder_labels)

    def is_punctuation(self, token: int) -> bool:
        return self.target.is_punctuation[token]

    def encode_target(self, text: str, source: EncodedSource) -> list[int]:
        if not source.translatable and text == source.tokens.text:
            text = source.copied_text
        forms = self.preprocessor.process_target(text, source.placeholder_values)
        return self.target.encode_sentence(forms)

    def decode_target(self, ids: Sequence[int], source: EncodedSource) -> TokenizedText:
        groups = self.target.group_by_word(ids[:-1])
        forms = [self.target.decode(group) for group in groups]
        text, spans = detokenize(forms, source, self.preprocessor.typography)
        if not source.translatable and list(ids) == self.encode_target(source.tokens.text, source):
            text, spans = source.copied_text, transfer_spans(text, spans, source.copied_text)
        return self.target.build_tokenized_text(text, groups, spans, source.placeholder_values)

    def to_files(self) -> dict[str, bytes]:
        schema = SubwordSchema.from_preprocessor(
            self.preprocessor, self.max_source_length, self.length_ratio
        )
        contents = self.source.serialized, self.target.serialized, schema.model_dump_json().encode()
        return dict(zip(FILES, contents, strict=True))

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> "SubwordTokenizer":
        schema = SubwordSchema.model_validate_json(files[FILES[2]])
        source, target = (SubwordVocabulary(files[name]) for name in FILES[:2])
        preprocessor = schema.build_preprocessor()
        return cls(preprocessor, source, target, schema.max_source_length, schema.length_ratio)


def _sample(pairs: Pairs) -> Pairs:
    return pairs[:: 1 + len(pairs) // _SAMPLE_SIZE]


def _learn_typography(pairs: Pairs) -> Typography:
    return Typography.from_corpus(split_words(clean(target)) for _, target in _sample(pairs))


def _get_markup_spacing(words: Sequence[Word], forms: Sequence[str]) -> dict[int, Spacing]:
    return {
        CHARACTERS.index(form): Spacing(
            word.spaced, index + 1 == len(words) or words[index + 1].spaced
        )
        for index, (word, form) in enumerate(zip(words, forms, strict=True))
        if form in CHARACTER_SET and word.kind in NON_LEXICAL_KINDS
    }


def _fill_placeholders(
    words: Sequence[Word], forms: Sequence[str], allocator: PlaceholderAllocator
) -> str:
    """The text of `words`, with each value in the target language's format."""
    values = {CHARACTERS[slot]: value for slot, value in allocator.target_texts.items()}
    texts = (
        " " * w.spaced + values.get(form, w.text) for w, form in zip(words, forms, strict=True)
    )
    return "".join(texts).lstrip()
