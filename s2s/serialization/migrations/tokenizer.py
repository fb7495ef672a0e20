"""Format 1 → 2: the tokenizer's files."""

import json
import re
from collections import Counter
from typing import Any

from s2s.corpus.languages import get_language_code
from s2s.text.corpus_statistics import MIN_WORD_COUNT, ORDINARY_WORD
from s2s.text.first_names import FIRST_NAMES
from s2s.text.pieces import SubwordVocabulary
from s2s.text.schema import SubwordSchema, group_by_count


def migrate_tokenizer_files(
    files: dict[str, bytes], tokenizer_type: str, source_language: str, target_language: str
) -> dict[str, bytes]:
    """`files` maps file names to contents; `tokenizer_type` is "subwords" or "tutorial"."""
    if tokenizer_type != "subwords":
        return files
    old = json.loads(files["tokenizer.json"])
    lexicon, typography = old["lexicon"], old["typography"]
    counts = _migrate_counts(lexicon)
    known_words = {form.lower() for form in counts}
    target = SubwordVocabulary(files["target.model"])
    schema = SubwordSchema(
        source_language_code=get_language_code(source_language),
        target_language_code=get_language_code(target_language),
        max_source_length=old["longest"],
        length_ratio=old["length_ratio"],
        words_by_count=group_by_count(counts),
        number_suffixes=[suffix for suffix in lexicon["endings"] if suffix.islower()],
        final_punctuation={
            key: punctuation
            for key, punctuation in lexicon["stops"].items()
            if known_words.issuperset(key.split())
        },
        # Format 1 has no target counts. A name that is one piece is frequent.
        target_names=[
            name
            for name in old["target_names"]
            if name in counts or len(target.encode(f" {name}")) == 1
        ],
        spaced_punctuation=typography["spaced_marks"],
        quotes=typography["quotes"],
        capitalizes=typography["capitalises"],
        elisions=typography.get("elisions", []),
    )
    return files | {"tokenizer.json": schema.model_dump_json().encode()}


def _migrate_counts(lexicon: dict[str, Any]) -> dict[str, int]:
    """Format 1 stored every token, links and rare names included. Keep the ordinary words."""
    old_counts, names, cased = lexicon["counts"], set(lexicon["names"]), set(lexicon["cased"])
    totals = {form.lower(): count for form, count in old_counts.items()}
    rare_names = {name.lower() for name in names - cased if name in old_counts}
    # After a bracket, format 1 split a path into words, so its parts have counts of their own.
    fragment_counts: Counter[str] = Counter()
    for form, count in old_counts.items():
        if not ORDINARY_WORD.fullmatch(form):
            fragment_counts.update(dict.fromkeys(re.findall(r"[^\W\d_]+", form.lower()), count))
    counts = {}
    for form, count in old_counts.items():
        if len(form) == 1 and not form.isalnum():
            counts[form] = count
        elif ORDINARY_WORD.fullmatch(form) and form.islower() and count > fragment_counts[form]:
            is_rare_compound = "-" in form and count < MIN_WORD_COUNT
            if not is_rare_compound and form.partition("'")[0] not in rare_names:
                counts[form] = count
    for form in cased:
        stem, count = form.partition("'")[0], totals.get(form.lower(), 0)
        # A first name that the corpus mostly translated (`Noah`) is now copied.
        is_copied = (stem in names and stem not in cased) or (
            stem in FIRST_NAMES and stem not in names
        )
        if ORDINARY_WORD.fullmatch(form) and count >= MIN_WORD_COUNT and not is_copied:
            # `totals` includes the lower-case form; the minority form's own count is unknown.
            counts[form] = count if form in old_counts else max(count // 5, 1)
    return counts
