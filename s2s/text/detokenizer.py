"""From the words that the network generated to the displayed text."""

from collections.abc import Sequence

from s2s.text.placeholders import CHARACTER_SET, CHARACTERS
from s2s.text.tokenizer import EncodedSource
from s2s.text.typography import Typography
from s2s.text.words import CLOSERS, OPENERS

Span = tuple[int, int]


def detokenize(
    forms: Sequence[str], source: EncodedSource, typography: Typography
) -> tuple[str, list[Span]]:
    """Apply `typography` and fill in the placeholders. Return the text and each form's span."""
    values = {ord(CHARACTERS[slot]): text for slot, text in source.placeholder_values.items()}
    markup_spacing = {CHARACTERS[slot]: sides for slot, sides in source.placeholder_spacing.items()}
    needs_capital = typography.capitalizes and source.translatable and not source.continues
    text, previous, spans = "", "", []
    for form in forms:
        word = form.strip()
        # Markup keeps the spacing that it had in the source: <b>plus</b>.
        if word in markup_spacing:
            is_spaced = markup_spacing[word].before and not (
                previous in OPENERS or typography.is_elided(previous)
            )
        elif previous in markup_spacing and word[:1] not in CLOSERS:
            is_spaced = markup_spacing[previous].after
        else:
            is_spaced = typography.needs_space(previous, word, form[0] == " ")
        displayed = typography.localize_quote(word)
        is_word = word[:1].isalnum() or (word[:1] in CHARACTER_SET and word not in markup_spacing)
        if needs_capital and is_word:
            displayed, needs_capital = displayed[0].upper() + displayed[1:], False
        text += " " * (is_spaced and bool(text))
        start = len(text)
        text += displayed.translate(values) if values else displayed
        spans.append((start, len(text)))
        previous = word
    return text, spans


def transfer_spans(text: str, spans: Sequence[Span], respaced: str) -> list[Span]:
    """Map consecutive `spans` of `text` to `respaced`, which differs in spacing and case only."""
    positions = [index for index, character in enumerate(respaced) if character != " "]
    result, offset = [], 0
    for start, end in spans:
        length = len(text[start:end].replace(" ", ""))
        word_positions = positions[offset : offset + length] or [len(respaced)]
        result.append((word_positions[0], word_positions[-1] + bool(length)))
        offset += length
    return result
