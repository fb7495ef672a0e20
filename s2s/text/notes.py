"""Notes that tell the user which words were changed, copied or may be mistranslated."""

from collections.abc import Mapping, Sequence

from s2s.text.corpus_statistics import MIN_WORD_COUNT
from s2s.text.lexicon import Lexicon
from s2s.text.placeholders import CHARACTER_SET
from s2s.text.values import is_ambiguous_date
from s2s.text.words import Word

TARGET_LANGUAGE_NOTE = "This sentence seems to be in the target language already, so it is copied."


def build_notes(
    words: Sequence[Word], forms: Sequence[str], corrections: Mapping[str, str], lexicon: Lexicon
) -> tuple[str, ...]:
    notes = []
    for word, form in zip(words, forms, strict=True):
        text = word.text
        if word.kind != "word":
            continue
        if text in corrections:
            notes.append(f"“{text}” is read as “{form}”.")
        elif text[0].isdigit():
            if is_ambiguous_date(text):
                notes.append(f"“{text}” is copied as it is: check the order of day and month.")
        elif form in CHARACTER_SET:
            notes.append(f"“{text}” is a name or a new word, so it is copied as it is.")
        elif lexicon.counts.get(form, 0) < MIN_WORD_COUNT and _has_rare_part(form, lexicon):
            notes.append(f"The model has hardly seen “{text}”, so it may be mistranslated.")
    return tuple(dict.fromkeys(notes))


def _has_rare_part(form: str, lexicon: Lexicon) -> bool:
    parts = form.removesuffix("'s").replace("-", " ").split()
    return CHARACTER_SET.isdisjoint(form) and any(
        lexicon.counts.get(part, 0) < MIN_WORD_COUNT for part in parts
    )
