"""Seeded property tests: the default model changes no value and loses no name."""

import datetime
import random
import re

import pytest
from babel import dates, numbers
from num2words import num2words

import s2s
from s2s.text.first_names import FIRST_NAMES

# Chosen independently of `FIRST_NAMES`, and including names that are also words or places.
OTHER_FIRST_NAMES = """
    Aarav Akira Amara Anders April Bao Chiara Chidi Dmitri Esme Faith Farah Giovanni Hamza Hiro Hope
    Ingrid Jamal Jordan Kofi Kwame Lars Leandro Lucia Mateo Nadia Nkechi Oksana Oluwaseun Paolo
    Rahul Rania Sanjay Siobhán Sven Takeshi Thandiwe Uma Wei Ximena Yara Yusuf Zainab Zoltán
"""
NAME_FRAMES = [
    "{} forgot to water the tomatoes again.",
    "{} is the one who repaired our old radio.",
    "Last winter we lent the blue tent to {}.",
    "Did anybody remind {} about the dentist?",
    "I think {}'s umbrella is behind the piano.",
    "Sorry, {}, the bakery was closed.",
]


def translate_values(model, frames, values):
    """Return the French for each of `values` in one of `frames`, with plain spaces."""
    texts = [frames[index % len(frames)].format(value) for index, value in enumerate(values)]
    return [" ".join(french.split()) for french in s2s.translate(model, texts)]


def contains_value(french, value):
    pattern = re.escape(" ".join(value.split()))
    return re.search(rf"(?<![\d,-])(?<!\d ){pattern}(?!\w| ?\d|,\d)", french)


def generate_decimal(rng):
    return rng.randrange(10 ** rng.randint(1, 7)) / rng.choice([1, 1, 10, 100])


def test_numbers_keep_their_value(default_model):
    rng = random.Random(0)
    values = [generate_decimal(rng) * rng.choice([1, 1, -1]) or 1 for _ in range(150)]
    frames = [
        "The old meter in the cellar showed {} this morning.",
        "Why did the computer print {} instead?",
        "Our neighbour counted {} ants, not more.",
    ]
    typed = [numbers.format_decimal(value, locale="en") for value in values]
    for value, french in zip(values, translate_values(default_model, frames, typed), strict=True):
        assert contains_value(french, numbers.format_decimal(value, locale="fr")), french


def test_amounts_and_measures_keep_their_value_and_unit(default_model):
    rng = random.Random(1)
    typed, expected = [], []
    for _ in range(150):
        value, unit = generate_decimal(rng), rng.choice(["$", "€", "£", "kg", "ml", "m²", "km/h"])
        english, french = (numbers.format_decimal(value, locale=code) for code in ("en", "fr"))
        typed.append(unit + english if unit in "$€£" else english + rng.choice(["", " "]) + unit)
        expected.append(f"{french} {unit}")
    frames = ["The label on the green box says {}.", "My aunt thinks that {} is far too much."]
    for value, french in zip(expected, translate_values(default_model, frames, typed), strict=True):
        assert contains_value(french, value), french


def test_times_keep_their_value(default_model):
    rng = random.Random(2)
    times = [
        datetime.time(rng.randrange(24), rng.choice([0, rng.randrange(60)])) for _ in range(150)
    ]
    typed = [
        dates.format_time(time, "h:mm" if time.minute else "h", locale="en")
        + rng.choice([" {}m", "{}m", " {}.m."]).format("ap"[time.hour // 12])
        for time in times
    ]
    frames = ["The plumber rang at {} and woke the dog.", "Is {} too early for the rehearsal?"]
    for time, french in zip(times, translate_values(default_model, frames, typed), strict=True):
        assert contains_value(french, f"{time.hour} h {time.minute:02}".removesuffix(" 00")), french


def test_dates_keep_their_value(default_model):
    rng = random.Random(3)
    days = [
        datetime.date(1950, 1, 1) + datetime.timedelta(rng.randrange(30_000)) for _ in range(150)
    ]
    styles = ["{month} {day}, {year}", "{day} {month} {year}", "the {ordinal} of {month} {year}"]
    typed = [
        rng.choice(styles).format(
            day=date.day,
            ordinal=num2words(date.day, to="ordinal_num"),
            month=dates.format_date(date, "MMMM", locale="en"),
            year=date.year,
        )
        for date in days
    ]
    frames = ["My uncle sold his boat on {}.", "The roof was repaired on {} by two students."]
    for date, french in zip(days, translate_values(default_model, frames, typed), strict=True):
        normalized = re.sub(r"\b(1er|premier)\b", "1", french)
        assert contains_value(normalized, dates.format_date(date, "d MMMM y", locale="fr")), french


@pytest.mark.parametrize("frame", NAME_FRAMES)
def test_98_percent_of_first_names_survive(default_model, frame):
    names = random.Random(frame).sample(sorted(FIRST_NAMES), 300) + OTHER_FIRST_NAMES.split()
    translations = translate_values(default_model, [frame], names)
    lost = [french for name, french in zip(names, translations, strict=True) if name not in french]
    assert len(lost) <= 0.02 * len(names), lost


def test_unseen_names_numbers_and_links_are_kept(default_model):
    rng = random.Random(4)
    frames = [
        "{name} paid {number} euros for it.",
        "Please send {link} to {name} before {number}.",
        "Did {name} really tell {other} about room {number}?",
        "{name}'s sister moved to {other} in {number}, and her page is {link}.",
        "I found {number} mistakes on {link} yesterday.",
    ]

    def generate_word():
        return "".join(rng.choice("bdgklmnprstvz") + rng.choice("aeiouéy") for _ in range(4))

    texts, expected = [], []
    for frame in frames * 60:
        host = f"{generate_word()}.org"
        fields = {
            "name": generate_word().title(),
            "other": generate_word()[1:].title(),
            "number": str(rng.randrange(10**5)),
            "link": rng.choice([f"https://{host}/{generate_word()}?q=1", f"info@{host}"]),
        }
        texts.append(frame.format(**fields))
        expected.append([value for key, value in fields.items() if f"{{{key}}}" in frame])
    for french, values in zip(s2s.translate(default_model, texts), expected, strict=True):
        assert all(value in french for value in values), (french, values)


@pytest.mark.parametrize(
    "verb",
    ["Do", "Does", "Did", "Is", "Are", "Was", "Were", "Ca", "Wo", "Could", "Should", "Has", "Have"],
)
@pytest.mark.parametrize("frame", ["{} Tom go?", "Mary said: {} you go!", "Ask Mary {} Leave"])
def test_a_capitalized_negation_is_never_copied_as_a_name(default_model, verb, frame):
    source = default_model.tokenizer.encode_source(frame.format(f"{verb}n't"))
    assert not any("'t" in value for value in source.placeholder_values.values())


def test_a_negative_imperative_stays_negative(default_model):
    assert s2s.evaluate(default_model, "Don't forget the keys.").text.startswith("N'oublie")
