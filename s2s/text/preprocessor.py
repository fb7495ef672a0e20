"""From text to forms: normalized words, each with its leading space, ready for subword encoding."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from s2s.text import placeholders
from s2s.text.lexicon import Lexicon
from s2s.text.normalizer import Normalizer
from s2s.text.placeholders import PlaceholderAllocator
from s2s.text.typography import Typography, standardize_spacing
from s2s.text.values import ValueFormatter
from s2s.text.words import NON_LEXICAL_KINDS, clean, split_words

_APOSTROPHE_DROP_INTERVAL = 15


@dataclass(frozen=True)
class Preprocessor:
    """The part of a tokenizer that is learnt before the subwords."""

    lexicon: Lexicon
    typography: Typography
    formatter: ValueFormatter
    target_names: frozenset[str]  # these keep their capital at the start of a target sentence

    def process_pair(
        self, source: str, target: str, slot_count: int
    ) -> tuple[list[str], list[str]]:
        source, target = clean(source), clean(target)
        sentence_hash = zlib.crc32(target.encode())
        # A varying first slot trains the last slots, which few sentences would reach.
        allocator = PlaceholderAllocator(slot_count, target, first_index=sentence_hash)
        normalizer = Normalizer(self.lexicon, self.formatter, allocator, source)
        words, forms = normalizer.normalize(split_words(source))
        if sentence_hash % _APOSTROPHE_DROP_INTERVAL == 0:
            # Only context shows that `its late` means `it's`, so the network has to learn it.
            forms = [self.lexicon.drop_apostrophe(form) for form in forms]
        source_forms = standardize_spacing(words, forms, is_source=True)
        return source_forms, self._split_target(allocator.target or "")

    def process_target(self, text: str, placeholder_values: Mapping[int, str]) -> list[str]:
        text = clean(text)
        for slot, value in placeholder_values.items():
            text = placeholders.insert_placeholder(text, slot, [value]) or text
        return self._split_target(text)

    def _split_target(self, text: str) -> list[str]:
        words = split_words(text)
        forms = [word.text for word in words]
        first = next(
            (index for index, word in enumerate(words) if word.kind not in NON_LEXICAL_KINDS), None
        )
        if first is not None and words[first].kind == "word" and self.typography.capitalizes:
            form = forms[first]
            if form not in self.target_names and not form[1:2].isupper():
                forms[first] = form[0].lower()[0] + form[1:]
        return [
            self.typography.split_elisions(form) if "'" in form else form
            for form in standardize_spacing(words, forms, is_source=False)
        ]
