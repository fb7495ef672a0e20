"""Detection of a sentence that is already in the target language."""

from collections.abc import Sequence

from s2s.text.corpus_statistics import MIN_WORD_COUNT
from s2s.text.lexicon import Lexicon
from s2s.text.pieces import SubwordVocabulary
from s2s.text.typography import Typography
from s2s.text.words import Word

_MAX_FOREIGN_FREQUENCY = 3e-6  # of a target-language word that is quoted in source sentences


def is_target_language(
    words: Sequence[Word], lexicon: Lexicon, target: SubwordVocabulary, typography: Typography
) -> bool:
    """Compare the counts of words that are frequent in only one of the two languages.

    A word is frequent in the target language if it is a single piece of the target vocabulary.
    """
    texts = [word.text.lower() for word in words if word.kind == "word"]
    min_count = _MAX_FOREIGN_FREQUENCY * lexicon.total_count if len(texts) > 2 else 0
    is_source_word = [lexicon.get_count(text) >= max(min_count, MIN_WORD_COUNT) for text in texts]
    if all(is_source_word):
        return False
    source_votes = target_votes = 0
    for text, in_source in zip(texts, is_source_word, strict=True):
        head, apostrophe, _ = text.partition("'")
        in_target = typography.is_elided(head + apostrophe) or (
            len(target.encode(" " + text.partition("-")[0])) == 1 and not text[0].isdigit()
        )
        source_votes += in_source and not in_target
        target_votes += in_target and not in_source and len(text) > 1
    return target_votes > 2 * source_votes and 5 * target_votes >= len(texts)
