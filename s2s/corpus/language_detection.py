"""Telling English from French in columns that no header labels."""

import re
from collections.abc import Sequence

from s2s.corpus.languages import ENGLISH, FRENCH

_STOP_WORDS = {
    ENGLISH: re.compile(r"\b(?:the|you|are|of|and|what|this|that|with|it|she|my|we|i['’]m)\b"),
    FRENCH: re.compile(r"\b(?:les|est|je|suis|vous|pas|une|et|nous|dans|elle|au|où|ça)\b"),
}
# A word list has few stop words, but its spelling differs between the languages.
_ENGLISH_SPELLING = re.compile(r"[wk]|sh|gh|ee|oo|ea(?!u)|oa|(?:y|ing|ed|th)\b|\b(?:th|to\b|an\b)")
_FRENCH_SPELLING = re.compile(
    r"[àâçéèêëîïôùûœ]|eau|eu|oi|ui|ou[eilpjv]|(?:ier|ir|ette|ille|que|[aeo][in]re|ien|on)s?\b"
    r"|\b(?:(?:le|la|les|un|une|du|de|des|se)\b|[cdjlmns]['’])"
)
# Spelling of neither language: other letters, and the endings of Spanish and Italian words.
_OTHER_SPELLING = re.compile(r"[^\W\d_a-zàâçéèêëîïôùûœ]|\w{3}[ao]s?\b")


def detect_language(sentences: Sequence[str]) -> str | None:
    """English or French if the stop words in `sentences` clearly show it, otherwise None."""
    text = "\n".join(sentences).lower()
    matches = {language: pattern.findall(text) for language, pattern in _STOP_WORDS.items()}
    other, best = sorted(matches, key=lambda language: len(matches[language]))
    # Require several distinct words, because each alone is frequent in some other language too.
    is_varied = len(set(matches[best])) >= 4
    is_frequent = len(matches[best]) >= max(len(text.split()) / 20, 4 * len(matches[other]))
    return best if is_varied and is_frequent else None


def is_french_to_english(sources: Sequence[str], targets: Sequence[str]) -> bool:
    """Whether `sources` are French and `targets` English, for sentences or single words."""
    languages = detect_language(sources), detect_language(targets)
    if all(languages):
        return languages == (FRENCH, ENGLISH)
    source_text, target_text = "\n".join(sources).lower(), "\n".join(targets).lower()

    def count_excess(pattern: re.Pattern[str]) -> int:
        return len(pattern.findall(source_text)) - len(pattern.findall(target_text))

    french, english = count_excess(_FRENCH_SPELLING), -count_excess(_ENGLISH_SPELLING)
    return (
        french > 2 * abs(count_excess(_OTHER_SPELLING))
        and english >= 0
        and french + english >= max(3, len(sources) / 3)
    )
