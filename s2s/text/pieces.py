"""One language's subword vocabulary: byte-pair encoding (Sennrich et al. 2016)."""

import io
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import regex
import sentencepiece

from s2s.results import EOS_LABEL, TokenizedText
from s2s.text import placeholders
from s2s.text.tokenizer import BOS_ID, EOS_ID, FIRST_FREE_ID, PAD_ID, UNK_ID
from s2s.text.words import MAX_WORD_LENGTH

_SPACE, _SPACE_LABEL = "▁", "␣"
_PUNCTUATION = regex.compile(r"[[\p{P}\p{S}]--['\-]]+", regex.V1)
_PLACEHOLDER = regex.compile(f"[{placeholders.CHARACTERS}]")
_BYTE_COUNT = 256  # byte pieces encode any unseen character
_RESERVED_COUNT = FIRST_FREE_ID + len(placeholders.IDS) + _BYTE_COUNT


class SubwordVocabulary:
    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        model = sentencepiece.SentencePieceProcessor(model_proto=serialized)
        self.size: int = model.get_piece_size()
        pieces: list[str] = model.id_to_piece(list(range(self.size)))
        self.labels = [piece.replace(_SPACE, " ") for piece in pieces]
        self.slot_count = len(placeholders.CHARACTER_SET.intersection(pieces))
        self._bytes = [
            bytes.fromhex(label[3:5]) if model.is_byte(token) else label.encode()
            for token, label in enumerate(self.labels)
        ]
        self.is_punctuation = [bool(_PUNCTUATION.fullmatch(label.strip())) for label in self.labels]
        self.word_starts = (
            np.array([label[0] == " " for label in self.labels]) | self.is_punctuation
        )
        self.word_starts[EOS_ID] = True
        self._is_word_start: list[bool] = self.word_starts.tolist()
        self._encode = model.encode
        self._encode_cached = lru_cache(maxsize=200_000)(model.encode)

    @classmethod
    def from_forms(
        cls, forms: Counter[str], size: int, is_storable: Callable[[str], bool]
    ) -> "SubwordVocabulary":
        """Learn at most `size` pieces. A word that is not storable contributes only characters."""
        counts: Counter[str] = Counter()
        for form, count in forms.items():
            for part in filter(None, _PLACEHOLDER.split(form)):
                is_safe = all(
                    is_storable(word.strip("'-")) or not regex.search(r"\w", word)
                    for word in part.split()
                )
                for text in [part] if is_safe else regex.findall(r" ?\S", part):
                    counts[text.replace(" ", _SPACE)] += count
        character_count = len({character for text in counts for character in text})
        output = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{text}\t{count}" for text, count in counts.items()),
            input_format="tsv",
            model_writer=output,
            model_type="bpe",
            vocab_size=max(size, _RESERVED_COUNT + character_count + 1),
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            split_digits=True,
            split_by_unicode_script=False,  # so that `don't` can be one piece
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            user_defined_symbols=[
                space + character for character in placeholders.CHARACTERS for space in ("", _SPACE)
            ],
            pad_id=PAD_ID,
            bos_id=BOS_ID,
            eos_id=EOS_ID,
            unk_id=UNK_ID,
            minloglevel=2,
        )
        return cls(output.getvalue())

    def encode(self, form: str) -> Sequence[int]:
        return self._encode_cached(form) if len(form) <= MAX_WORD_LENGTH else self._encode(form)

    def encode_sentence(self, forms: Sequence[str]) -> list[int]:
        is_cacheable = max(map(len, forms), default=0) <= MAX_WORD_LENGTH
        encode = self._encode_cached if is_cacheable else self._encode
        return [*chain.from_iterable(map(encode, forms)), EOS_ID]

    def decode(self, ids: list[int]) -> str:
        return b"".join([self._bytes[token] for token in ids]).decode(errors="replace")

    def group_by_word(self, ids: Sequence[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        previous = None
        for token in ids:
            # A bare space piece belongs to the word that follows it.
            if previous is None or (
                (self._is_word_start[token] or self.is_punctuation[previous])
                and self.labels[previous] != " "
            ):
                groups.append([])
            groups[-1].append(token)
            previous = token
        return groups

    def build_tokenized_text(
        self,
        text: str,
        groups: Sequence[Sequence[int]],
        spans: Sequence[tuple[int, int]],
        placeholder_labels: Mapping[int, str],
    ) -> TokenizedText:
        """Append the EOS token to `groups`, the ids of each word, and label every piece."""
        ids = [token for group in groups for token in group]
        labels = [self.labels[token].strip() or _SPACE_LABEL for token in ids]
        if placeholder_labels:
            values = {placeholders.CHARACTERS[slot]: v for slot, v in placeholder_labels.items()}
            labels = [values.get(label, label) for label in labels]
        word_indices = [index for index, group in enumerate(groups) for _ in group]
        return TokenizedText(
            text=text,
            ids=(*ids, EOS_ID),
            pieces=(*labels, EOS_LABEL),
            words=(*[text[start:end] or _SPACE_LABEL for start, end in spans], EOS_LABEL),
            word_of_piece=(*word_indices, len(spans)),
            spans=(*spans, (len(text), len(text))),
        )
