"""Generate English-French pairs with times, dates, quantities, ordinals and first names.

    python scripts/generate_pairs.py tatoeba.tsv more.tsv --out generated --exclude eval/*.tsv

Corpora have few such pairs. A template is a real pair with an expression removed from both sides;
each generated pair fills a template with a random expression of the same kind. The results are
grammatical, and need not make sense.
"""

import argparse
import datetime
import random
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from babel import dates, units
from num2words import num2words

from s2s.corpus.pairs import Pair
from s2s.corpus.reading import read_corpus
from s2s.corpus.splitting import exclude_sources
from s2s.text.first_names import FEMININE_NAMES, FIRST_NAMES
from s2s.text.words import clean

FIELD = "\0"
MAX_TEMPLATE_LENGTH = 140
ELISION = re.compile(rf"\b(d|qu|lorsqu|puisqu)e {FIELD}")


def join_alternatives(words: Sequence[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


def build_patterns(build_words: Callable[[str], Sequence[str]]) -> tuple[str, str]:
    return join_alternatives(build_words("en")), join_alternatives(build_words("fr"))


EN_HOUR, FR_HOUR = build_patterns(
    lambda code: [r"\d\d?", *(num2words(n, lang=code) for n in range(1, 24))]
)
EN_NUMBER, FR_NUMBER = build_patterns(
    lambda code: [
        r"\d+(?:[ ,.]\d+)*",
        *(num2words(n, lang=code) for n in [*range(2, 21), *range(30, 70, 10)]),
    ]
)
EN_ORDINAL, FR_ORDINAL = build_patterns(
    lambda code: [num2words(n, lang=code, to="ordinal") for n in range(3, 11)]
)
EN_DAY, FR_DAY = build_patterns(lambda code: [*dates.get_day_names(locale=code).values()])
EN_MONTH, FR_MONTH = build_patterns(lambda code: [*dates.get_month_names(locale=code).values()])
EN_TIME = (
    rf"(?:(?:half|a quarter|quarter) (?:past|to) {EN_HOUR}|{EN_HOUR} o'clock"
    r"|\d\d?(?:[:.]\d\d)? ?[ap](?:m|\.m(?:\.(?!$))?)|\d\d?:\d\d"
    rf"|(?:(?<=at )|(?<=until )|(?<=before )){EN_HOUR}(?=[.?,!](?!\d)| on | every | tomorrow))"
)
FR_TIME = (
    rf"(?:{FR_HOUR} ?(?:heures?|h)(?: ?\d\d| et demie| et quart| moins le quart| trente)?"
    r"|\d\d?:\d\d)"
)
NUMBER_START = r"(?<!hundred )(?<!thousand )(?<!and )(?<!cent )(?<!cents )(?<!mille )"
LENGTH_UNITS = ["meter", "kilometer", "centimeter", "mile", "yard", "foot", "inch"]
MASS_UNITS = ["gram", "kilogram", "pound", "ounce"]
VOLUME_UNITS = ["liter", "milliliter", "gallon"]


def generate_time(rng: random.Random) -> Pair:
    hour, minute = rng.randint(1, 12), rng.choice([0, 0, 30, *range(5, 60, 5)])
    draw = rng.random()
    if draw < 0.45:
        meridiem = rng.choice(["am", "pm"])
        english = f"{hour}:{minute:02}" if minute else str(hour)
        french_hour = hour % 12 + 12 * (meridiem == "pm")
        french = f"{french_hour} h {minute:02}" if minute else f"{french_hour} h"
        return Pair(f"{english} {meridiem}", french)
    if draw < 0.5:
        return Pair(f"{hour} o'clock", f"{hour} heure{'s' * (hour > 1)}")
    return spell_time(hour, minute, rng)


def spell_time(hour: int, minute: int, rng: random.Random) -> Pair:
    english = num2words(hour)
    french = {1: "une heure", 12: "midi"}.get(hour, f"{num2words(hour, lang='fr')} heures")
    if minute == 0:
        return Pair(f"{english} o'clock", french)
    if minute >= 10 and rng.random() < 0.2:
        return Pair(f"{english} {num2words(minute)}", f"{french} {num2words(minute, lang='fr')}")
    if minute == 30:
        return Pair(f"half past {english}", f"{french} et demi{'e' * (hour < 12)}")
    offset, is_past = min(minute, 60 - minute), minute < 30
    preposition = "past" if is_past else "to"
    if offset == 15:
        quarter = rng.choice(["quarter", "a quarter"])
        suffix = "et quart" if is_past else "moins le quart"
        return Pair(f"{quarter} {preposition} {english}", f"{french} {suffix}")
    minutes = num2words(offset) + rng.choice(["", "", "", " minutes"])
    suffix = ("" if is_past else "moins ") + num2words(offset, lang="fr")
    return Pair(f"{minutes} {preposition} {english}", f"{french} {suffix}")


def generate_time_phrase(rng: random.Random) -> Pair:
    """A replacement for `at 7 pm`."""
    english, french = rng.choice(
        [
            *[("from {} to {}", "de {} à {}")] * 3,
            ("between {} and {}", "entre {} et {}"),
            ("before {}", "avant {}"),
            ("after {}", "après {}"),
            ("around {}", "vers {}"),
            ("until {}", "jusqu'à {}"),
        ]
    )
    times = [generate_time(rng), generate_time(rng)]
    while "and" not in english and english.count("{}") == 2 and not times[0].source[0].isdigit():
        times[0] = generate_time(rng)  # `from ten to nine to five` is unreadable
    return Pair(english.format(*(t[0] for t in times)), french.format(*(t[1] for t in times)))


def generate_date(rng: random.Random) -> Pair:
    date = datetime.date(1900, 1, 1) + datetime.timedelta(rng.randrange(50_000))
    if rng.random() < 0.08:
        date = date.replace(day=1)
    month = dates.format_date(date, rng.choice(["MMMM"] * 7 + ["MMM"]), locale="en")
    ordinal, day = num2words(date.day, to="ordinal_num"), str(date.day)
    french_day = "1er" if date.day == 1 else day
    if rng.random() < 0.12:
        ordinal = day = num2words(date.day, to="ordinal")
        french_day = "premier" if date.day == 1 else num2words(date.day, lang="fr")
        english = rng.choice([f"the {ordinal} of {month}", f"{month} {ordinal}"])
    else:
        styles = [f"the {ordinal} of {month}", f"{month} {ordinal}", f"{ordinal} {month}"]
        english = rng.choice([*styles, f"{month} {day}", f"{month} {day}", f"{day} {month}"])
    french = f"{french_day} {dates.format_date(date, 'MMMM', locale='fr')}"
    if rng.random() < 0.35:
        english += f"{',' * english.startswith(month)} {date.year}"
        french += f" {date.year}"
    if rng.random() < 0.3:
        english = f"{dates.format_date(date, 'EEEE', locale='en')}{rng.choice([',', ''])} {english}"
        french = f"{dates.format_date(date, 'EEEE', locale='fr')} {french}"
    return Pair(f"on {english}", f"le {french}")


def generate_amount(rng: random.Random) -> Pair:
    number = rng.randint(2, 999)
    symbol, currency = rng.choice([("$", "de dollars"), ("€", "d'euros"), ("£", "de livres")])
    if rng.random() < 0.25:
        english, french = rng.choice([("million", "millions"), ("billion", "milliards")])
        return Pair(f"{symbol}{number} {english}", f"{number} {french} {currency}")
    return Pair(f"{symbol}{number}", f"{number} {symbol}")


def build_measure_generator(names: Sequence[str], symbol: str) -> Callable[[random.Random], Pair]:
    def generate_measure(rng: random.Random) -> Pair:
        number = rng.randint(2, 999)
        if rng.random() < 0.55:  # the network reads every unit symbol as the same placeholder
            return Pair(f"{number} {symbol}", f"{number} {symbol}")
        name = rng.choice(names)
        return Pair(*(clean(units.format_unit(number, name, locale=c)) for c in ("en", "fr")))

    return generate_measure


def generate_ordinal(rng: random.Random) -> Pair:
    number = rng.randint(2, 99)
    return Pair(num2words(number, to="ordinal_num"), f"{number}e")


def build_name_generator(names: frozenset[str], titles: Pair) -> Callable[[random.Random], Pair]:
    # As many names with a vowel as without, because each group has its own placeholders.
    groups = [sorted(name for name in names if (name[0] in "AEÉIOU") == v) for v in (True, False)]
    surnames = sorted(FIRST_NAMES - FEMININE_NAMES)

    def generate_name(rng: random.Random) -> Pair:
        name, surname, draw = rng.choice(rng.choice(groups)), rng.choice(surnames), rng.random()
        if draw < 0.1:
            return Pair(f"{titles.source} {surname}", f"{titles.target} {surname}")
        return Pair(*[f"{name} {surname}" if draw < 0.25 else name] * 2)

    return generate_name


class Rule(NamedTuple):
    """A pair is a template if each pattern matches its side exactly once."""

    file_stem: str
    pair_count: int
    english: str
    french: str
    generate: Callable[[random.Random], Pair]


generate_feminine_name = build_name_generator(FEMININE_NAMES, Pair("Mrs.", "Mme"))
RULES = [
    Rule("times", 14_000, EN_TIME, FR_TIME, generate_time),
    Rule("times", 5000, f"at {EN_TIME}", f"à {FR_TIME}", generate_time_phrase),
    Rule(
        "dates",
        6000,
        rf"on {EN_DAY}(?=[.?!,]| at | and | to )",
        rf"(?<!le )(?<!un )(?<!ce )(?<!de )(?<!du )(?<!pour ){FR_DAY}"
        r"(?! (?:prochain|dernier|matin|soir))",
        generate_date,
    ),
    Rule(
        "dates",
        5000,
        rf"on (?:\d\d? {EN_MONTH}|{EN_MONTH} \d\d?(?:th)?)(?:,? \d{{4}})?",
        rf"le \d\d? {FR_MONTH}(?: \d{{4}})?",
        generate_date,
    ),
    Rule(
        "quantities",
        6000,
        rf"{NUMBER_START}(?:{EN_NUMBER} (?:dollars|euros|yen)|EUR \d+(?= [a-z])(?! [mb]illion))",
        rf"{NUMBER_START}{FR_NUMBER} (?:dollars|euros|yens?)",
        generate_amount,
    ),
    Rule(
        "quantities",
        4500,
        rf"{NUMBER_START}{EN_NUMBER} (?:(?:kilo|centi)?met(?:er|re)s|miles|feet|km|cm)",
        rf"{NUMBER_START}{FR_NUMBER} (?:(?:kilo|centi)?mètres|miles|pieds|km|cm)(?! carrés)",
        build_measure_generator(LENGTH_UNITS, "km"),
    ),
    Rule(
        "quantities",
        2500,
        rf"{NUMBER_START}{EN_NUMBER} (?:(?:kilo)?grams|kilos|kg|tonnes)",
        rf"{NUMBER_START}{FR_NUMBER} (?:(?:kilo)?grammes|kilos|kg|tonnes)",
        build_measure_generator(MASS_UNITS, "g"),
    ),
    Rule(
        "quantities",
        1500,
        rf"{NUMBER_START}{EN_NUMBER} (?:lit(?:er|re)s|cups|tablespoons|teaspoons|pills|tablets)",
        rf"{NUMBER_START}{FR_NUMBER} (?:litres|tasses|cuillères à \w+|pilules|comprimés)",
        build_measure_generator(VOLUME_UNITS, "ml"),
    ),
    Rule(
        "ordinals",
        2500,
        rf"(?<!one )(?<!a ){EN_ORDINAL}(?= \w)",
        rf"(?<!un ){FR_ORDINAL}(?= \w)",
        generate_ordinal,
    ),
    Rule("names", 12_000, "Mary", "Mar(?:y|ie)", generate_feminine_name),
    Rule("names", 14_000, "^She(?= )", "^Elle(?= )", generate_feminine_name),
    Rule(
        "names",
        6000,
        "Tom",
        "Tom",
        build_name_generator(FIRST_NAMES - FEMININE_NAMES, Pair("Mr.", "M.")),
    ),
]


def find_templates(pairs: Sequence[Pair], rule: Rule) -> Iterator[Pair]:
    english, french = (
        re.compile(rf"(?<![\w'.,:-])(?:{pattern})(?![\w-]|[.,:]\d)")
        for pattern in (rule.english, rule.french)
    )
    for source, target in pairs:
        source, source_count = english.subn(FIELD, source)
        if source_count == 1:
            target, target_count = french.subn(FIELD, target)
            # `7 heures du soir` would leave a period of the day that contradicts the new time.
            has_day_period = re.search(
                r"morning|evening|noon|night|matin|soir|midi", source + target
            )
            if target_count == 1 and not (has_day_period and rule.file_stem == "times"):
                yield Pair(source, target)


def fill_template(template: Pair, expression: Pair) -> Pair:
    target = template.target
    if re.match(r"[AEÉIOU]|une ", expression.target):
        target = ELISION.sub(rf"\1'{FIELD}", target)
    texts = (
        template.source.replace(FIELD, expression.source),
        target.replace(FIELD, expression.target),
    )
    return Pair(*(text[0].upper() + text[1:] for text in texts))


def generate_pairs(corpus: Sequence[Pair], rule: Rule, rng: random.Random) -> list[Pair]:
    templates = list(dict.fromkeys(find_templates(corpus, rule)))
    print(f"{rule.file_stem}: {len(templates):,} templates")
    if not templates:
        return []
    return [
        fill_template(rng.choice(templates), rule.generate(rng)) for _ in range(rule.pair_count)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True, help="output directory")
    parser.add_argument(
        "--exclude", type=Path, nargs="+", default=[], help="test sets, whose English is omitted"
    )
    arguments = parser.parse_args()

    excluded = [pair for path in arguments.exclude for pair in read_corpus([path]).pairs]
    corpus = [
        Pair(*map(clean, pair))
        for pair in exclude_sources(read_corpus(arguments.corpus).pairs, excluded)
        if len(pair.source) <= MAX_TEMPLATE_LENGTH
    ]
    rng = random.Random(0)
    files: dict[str, list[Pair]] = {rule.file_stem: [] for rule in RULES}
    for rule in RULES:
        files[rule.file_stem] += exclude_sources(generate_pairs(corpus, rule, rng), excluded)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for stem, pairs in files.items():
        rows = [f"{source}\t{target}\n" for source, target in dict.fromkeys(pairs)]
        (arguments.out / f"{stem}.tsv").write_text("".join(rows), encoding="utf-8")
        print(f"Wrote {len(rows):,} pairs to {stem}.tsv.")


if __name__ == "__main__":
    main()
