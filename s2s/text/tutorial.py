"""The tutorial recipe's text handling: lower-case ASCII letters, and one id per word."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from s2s.results import EOS_LABEL, TokenizedText
from s2s.text.schema import TutorialSchema
from s2s.text.tokenizer import EOS_ID, FIRST_FREE_ID, UNK_ID, EncodedSource
from s2s.text.words import split_words

FILES = ("tokenizer.json",)
MAX_LENGTH = 10
_KEY = re.compile(r"(?=.*[A-Za-z]\d|.*\d[A-Za-z]).{8,}")
_PREFIXES = (
    *("i am ", "i m ", "he is", "he s ", "she is", "she s"),
    *("you are", "you re", "we are", "we re", "they are", "they re"),
)


def normalize(text: str) -> str:
    """`Are you kidding me?` becomes `are you kidding me ?`."""
    # Unlike the tutorial, omit links and keys: the vocabulary is published with the model.
    text = " ".join([chunk for chunk in text.split() if chunk.isalpha() or not _is_literal(chunk)])
    decomposed = unicodedata.normalize("NFD", text.lower())
    plain = "".join(c for c in decomposed if unicodedata.category(c) != "Mn")
    return re.sub(r"[^a-zA-Z.!?]+", " ", re.sub(r"([.!?])", r" \1", plain))


def _is_literal(chunk: str) -> bool:
    words = split_words(chunk)
    return "\\" in chunk or any(w.kind == "literal" or _KEY.fullmatch(w.text) for w in words)


def passes_filter(source: str, target: str) -> bool:
    """Whether the tutorial keeps a normalized pair."""
    short = all(len(text.split(" ")) < MAX_LENGTH for text in (source, target))
    return short and source.startswith(_PREFIXES)


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(dict.fromkeys(words))
        self.labels = ["", "", EOS_LABEL, "⟨unknown⟩", *self.words]
        self.ids = {word: token for token, word in enumerate(self.words, FIRST_FREE_ID)}

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> "Vocabulary":
        return cls(word for text in texts for word in text.split(" "))

    @property
    def entries(self) -> int:
        """As the tutorial counts: the words, plus the BOS and EOS tokens."""
        return len(self.words) + 2

    def encode(self, words: Sequence[str]) -> list[int]:
        return [self.ids.get(word, UNK_ID) for word in words] + [EOS_ID]


class TutorialTokenizer:
    max_source_length = max_target_length = MAX_LENGTH
    length_ratio = 1.0
    placeholder_ids = range(0)

    def __init__(self, source: Vocabulary, target: Vocabulary) -> None:
        self.source, self.target = source, target
        self.source_size, self.target_size = len(source.labels), len(target.labels)
        self.source_word_starts = np.ones(self.source_size, dtype=np.bool_)
        self.target_word_starts = np.ones(self.target_size, dtype=np.bool_)

    @classmethod
    def from_corpus(cls, pairs: Sequence[tuple[str, str]]) -> "TutorialTokenizer":
        """From pairs that are already normalized."""
        return cls(
            Vocabulary.from_texts(p[0] for p in pairs), Vocabulary.from_texts(p[1] for p in pairs)
        )

    def encode_pair(self, source: str, target: str) -> tuple[list[int], list[int]]:
        return self.source.encode(source.split()), self.target.encode(target.split())

    def encode_source(self, text: str, continues: bool = False) -> EncodedSource:
        words = normalize(text).split()
        unknown = [word for word in dict.fromkeys(words) if word not in self.source.ids]
        notes = [f"“{word}” is not in this model's vocabulary." for word in unknown]
        has_dropped_character = any(c.isalnum() and not normalize(c).strip() for c in text)
        if has_dropped_character or any(map(_is_literal, text.split())):
            notes.append(
                "The tutorial's recipe drops digits, links, and letters other than a to z."
            )
        return EncodedSource(
            _build_tokenized_text(words, self.source.encode(words)),
            tuple(notes),
            translatable=any(word[-1].isalpha() for word in words),
            continues=continues,
        )

    def is_punctuation(self, token: int) -> bool:
        return self.target.labels[token] in (".", "!", "?")

    def encode_target(self, text: str, source: EncodedSource) -> list[int]:
        return self.target.encode(normalize(text).split())

    def decode_target(self, ids: Sequence[int], source: EncodedSource) -> TokenizedText:
        return _build_tokenized_text([self.target.labels[token] for token in ids[:-1]], ids)

    def to_files(self) -> dict[str, bytes]:
        schema = TutorialSchema(source=self.source.words, target=self.target.words)
        return {FILES[0]: schema.model_dump_json().encode()}

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> "TutorialTokenizer":
        schema = TutorialSchema.model_validate_json(files[FILES[0]])
        return cls(Vocabulary(schema.source), Vocabulary(schema.target))


def _build_tokenized_text(words: list[str], ids: Sequence[int]) -> TokenizedText:
    text, labels = " ".join(words), (*words, EOS_LABEL)
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    spans = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
    end = (len(text), len(text))
    return TokenizedText(text, tuple(ids), labels, labels, tuple(range(len(labels))), (*spans, end))
