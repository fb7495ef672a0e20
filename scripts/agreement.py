"""Teach agreement with nouns: recombine an English-French corpus's own nouns and predicates.

    python scripts/agreement.py tatoeba.tsv agreement.tsv --exclude eval/*.tsv

Tatoeba says `They are heavy` far more often than `The doors are heavy`, so a model learns to make
an adjective agree with a pronoun only. This puts nouns of known gender in place of the pronoun.
The sentences are grammatical, and need not make sense.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from pathlib import Path
from typing import NamedTuple

from s2s.corpus.pairs import Pair
from s2s.corpus.reading import read_corpus
from s2s.corpus.splitting import exclude_sources
from s2s.text.words import clean

# English singular and plural; French masculine, feminine, before a vowel, and plural.
DETERMINERS = [
    *[("The", "The", "Le ", "La ", "L'", "Les ")] * 3,
    ("This", "These", "Ce ", "Cette ", "Cet ", "Ces "),
    ("My", "My", "Mon ", "Ma ", "Mon ", "Mes "),
    ("His", "His", "Son ", "Sa ", "Son ", "Ses "),
    ("Her", "Her", "Son ", "Sa ", "Son ", "Ses "),
    ("Your", "Your", "Votre ", "Votre ", "Votre ", "Vos "),
    ("Our", "Our", "Notre ", "Notre ", "Notre ", "Nos "),
]
ENGLISH_NOUN = re.compile(r"\b(?:the|an?|my|your|his|these) ([a-z]{3,})(?=[.?!,]| (?:is|are|of)\b)")
FRENCH_NOUN = re.compile(
    r"\b(?:l'|(?:l[ea]|une?|ce(?:tte|t)?|[mts](?:on|a)|[ldmtsc]es|[vn]os) )(\w+)"
)
GENDERED = re.compile(r"\b(?:(la|une|cette|[mts]a)|le|un|cet?|du|au) (\w+)")

ENGLISH_CLAUSE = re.compile(
    r"(?:I|We|He|She|They)(?:'m|'re|'s| am| is| are|( was| were))(n't)? (.+)"
)
FRENCH_CLAUSE = re.compile(r"(Je|J'|Nous|Ils?|Elles?) ?(ne |n')?(\w+(?: été)?) (.+)")
ENGLISH_ADJECTIVE_CLAUSE = re.compile(
    r"(?:It's|That's|(?:The|This|That|My|Your|His|Her) \w+ is) (.+)"
)
FRENCH_ADJECTIVE_CLAUSE = re.compile(r"(?:C'|(?:(La|Cette|[MTS]a)|Le|Cet?) \w+ )est (.+)")
ONE_WORD = re.compile(r"(?:(?:very|too|so|très|trop|si) )?([a-zà-ÿœ]+)\.")
TO_BE = [  # the third person comes first
    {False: ("est", "suis"), True: ("sont", "sommes")},
    {False: ("était", "étais"), True: ("étaient", "étions")},
    {False: ("a été", "ai été"), True: ("ont été", "avons été")},
]
# Another person in the predicate may be the one that a word agrees with.
PERSONAL = re.compile(
    r"\b(I|me|my|we|us|our|your?|s?he|him|his|her|they|them|their|an?|\w+sel(f|ves))\b"
)


class Form(NamedTuple):
    feminine: bool
    plural: bool


def find_nouns(pairs: Sequence[Pair], words: set[str]) -> dict[Form, list[Pair]]:
    """Nouns that mostly co-occur, and so translate each other, by gender and number."""
    english: Counter[str] = Counter()
    french: Counter[str] = Counter()
    cooccurrences: Counter[Pair] = Counter()
    genders: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    for source, target in pairs:
        english_nouns, french_nouns = (
            ENGLISH_NOUN.findall(source.lower()),
            FRENCH_NOUN.findall(target.lower()),
        )
        english.update(english_nouns)
        french.update(french_nouns)
        cooccurrences.update(map(Pair._make, product(english_nouns, french_nouns)))
        for feminine, noun in GENDERED.findall(target.lower()):
            genders[noun][bool(feminine)] += 1
    nouns = defaultdict(list)
    for noun, count in cooccurrences.items():
        if count < 3 or 2 * count < english[noun.source] or 5 * count < french[noun.target]:
            continue
        plural = noun.target[-1] in "sx" and genders[noun.target].total() == 0
        votes = genders[noun.target[:-1] if plural else noun.target]
        same_number = plural == bool(re.search(r"([^su]s|men|children)$", noun.source))
        if same_number and votes.total() >= 2 and min(votes[True], votes[False]) == 0:
            nouns[Form(votes[True] > 0, plural)].append(noun)
            regular = not any(word.endswith(("s", "x", "ch", "sh")) for word in noun)
            if regular and not plural and {noun.source + "s", noun.target + "s"} <= words:
                nouns[Form(votes[True] > 0, True)].append(Pair(*(word + "s" for word in noun)))
    return nouns


def find_predicates(pairs: Sequence[Pair]) -> Iterator[tuple[Form, Pair]]:
    """`are not ready.` and `ne sont pas prêtes.`, from a sentence about `they` or `we`."""
    ungendered = defaultdict(list)
    for source, target in pairs:
        english, french = ENGLISH_CLAUSE.fullmatch(source), FRENCH_CLAUSE.fullmatch(target)
        if not (english and french) or PERSONAL.search(english[3]) or source.count(" ") > 7:
            continue
        subject, negated, verb, rest = french.groups()
        plural = subject.endswith("s")
        third_person = next((tense[plural][0] for tense in TO_BE if verb in tense[plural]), None)
        if third_person is None or re.search(r"\b(je|j|me|m|moi|nous|ils?|elles?)\b", rest):
            continue
        be = [["is", "are"], ["was", "were"]][bool(english[1])][plural] + (english[2] or "")
        negation = ("ne " if third_person[0] == "s" else "n'") if negated else ""
        predicate = Pair(f"{be} {english[3]}", f"{negation}{third_person} {rest}")
        if subject[0] in "IE":
            yield Form(subject[0] == "E", plural), predicate
        else:
            ungendered[predicate.source, plural].append(predicate)
    # `Je` and `nous` show no gender, but Tatoeba often has both: `prêt` and `prête`.
    for (_, plural), versions in ungendered.items():
        for masculine, feminine in permutations(versions, 2):
            if is_feminine_of(feminine.target, masculine.target, "es" if plural else "e"):
                yield Form(False, plural), masculine
                yield Form(True, plural), feminine


def find_adjectives(pairs: Sequence[Pair], words: set[str]) -> Iterator[tuple[Form, Pair]]:
    """Adjectives that describe things, in the singular and, with an `s`, in the plural."""
    for source, target in pairs:
        english, french = (
            ENGLISH_ADJECTIVE_CLAUSE.fullmatch(source),
            FRENCH_ADJECTIVE_CLAUSE.fullmatch(target),
        )
        if not (english and french and ONE_WORD.fullmatch(english[1])):
            continue
        if (adjective := ONE_WORD.fullmatch(french[2])) and not PERSONAL.search(english[1]):
            feminine, ending = bool(french[1]), "" if adjective[1][-1] in "sx" else "s"
            yield Form(feminine, False), Pair(f"is {english[1]}", f"est {french[2]}")
            if adjective[1] + ending in words:
                plural = Pair(f"are {english[1]}", f"sont {french[2][:-1]}{ending}.")
                yield Form(feminine, True), plural


def is_feminine_of(feminine: str, masculine: str, ending: str) -> bool:
    words, other_words = re.findall(r"\w+", feminine), re.findall(r"\w+", masculine)
    changed = [(a, b) for a, b in zip(words, other_words, strict=False) if a != b]
    return (len(words) == len(other_words) and bool(changed)) and all(
        a.endswith(ending) and not b.endswith(ending) and a.startswith(b[:-2] or b)
        for a, b in changed
    )


def build_pair(form: Form, noun: Pair, predicate: Pair, determiner: Sequence[str]) -> Pair:
    masculine, feminine, before_vowel, plural = determiner[2:]
    article = feminine if form.feminine else masculine
    if form.plural:
        article = plural
    elif noun.target[0] in "aeiouéèêâîœ" and article != "Cette ":
        article = before_vowel
    return Pair(
        f"{determiner[form.plural]} {noun.source} {predicate.source}",
        f"{article}{noun.target} {predicate.target}",
    )


def recombine_pairs(pairs: Sequence[Pair], count: int) -> list[Pair]:
    """Generate `count` pairs, equally many of each gender and number, with a fixed seed."""
    predicates = defaultdict(list)
    words = {word for pair in pairs for word in re.findall(r"\w+", " ".join(pair))}
    # Adjectives are repeated because they are fewer, and suit inanimate subjects.
    for form, predicate in [
        *dict.fromkeys(find_predicates(pairs)),
        *3 * [*dict.fromkeys(find_adjectives(pairs, words))],
    ]:
        predicates[form].append(predicate)
    # Only a dictionary tells whether an `h` elides, so such nouns come in the plural alone.
    subjects = {
        form: [noun for noun in nouns if form.plural or noun.target[0] != "h"]
        for form, nouns in find_nouns(pairs, words).items()
    }
    forms, choose = sorted(f for f in predicates if subjects.get(f)), random.Random(0).choice
    return [
        build_pair(form, choose(subjects[form]), choose(predicates[form]), choose(DETERMINERS))
        for form in forms * (count // 4)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--pairs", type=int, default=24_000)
    parser.add_argument(
        "--exclude", type=Path, nargs="+", default=[], help="test sets, whose English is left out"
    )
    arguments = parser.parse_args()

    corpus = [Pair(*map(clean, pair)) for pair in read_corpus([arguments.corpus]).pairs]
    excluded = [pair for path in arguments.exclude for pair in read_corpus([path]).pairs]
    generated = exclude_sources(recombine_pairs(corpus, arguments.pairs), excluded)
    arguments.output.write_text("".join(f"{e}\t{f}\n" for e, f in generated), encoding="utf-8")
    print(f"Wrote {len(generated):,} pairs.")


if __name__ == "__main__":
    main()
