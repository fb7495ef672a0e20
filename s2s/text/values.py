"""Numbers, times and quantities: their patterns, and their spelling in the target language.

The network reads each value as one placeholder, so it decides where the value goes but cannot
change it. The conversion (`3,000` → `3 000`, `7 pm` → `19 h`, `$5` → `5 $`) is done here.
"""

import datetime
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex
from babel import dates, localedata, numbers

_SIGN = r"(?:(?<![^\s(\[=])[-−–+±])?"
_DIGITS = r"(?>\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
_RANGE = rf"{_DIGITS}(?:[-–]{_DIGITS})?+"
_END = r"(?![\w²³]|[.,:/]\d)"
_CURRENCY = r"[A-Z]{0,3}\p{Sc}"
_SCALE_WORD = r" (?i:thousand|[mb]illion|trillion)"  # inflected in the target, so not copied
_UNIT = r"(?:[kcdmµμn]?(?:m[²³]?|g|[lL])|[kMGm]?(?:Wh?|Hz|V|Pa)|mAh|kcal)(?:/[hs]|/\w?[lLg])?|°[CF]"
_CLOCK = r"(?:1[0-2]|0?\d)(?:[:.][0-5]\d)?"
_MERIDIEM = r" ?(?i:[ap]\.m(?:\.(?!$))?|[ap]m)(?!\w)"  # a last period also ends the sentence
_RANGE_END = rf"(?: ?[-–] ?| (?:to|and|or|until) ){_CLOCK}{_MERIDIEM}"
_PHONE = r"\+\d{1,3}(?:[ -]\(?\d{1,4}\)?){3,6}|\(\d{3}\) ?\d{3}-\d{4}"

TIME_PATTERN = rf"{_CLOCK}(?:{_MERIDIEM}|(?={_RANGE_END}))|(?:2[0-3]|[01]?\d):[0-5]\d{_END}"
QUANTITY_PATTERN = (
    rf"{_SIGN}{_CURRENCY} ?{_RANGE}(?:bn|[kKmMB])?{_END}(?!{_SCALE_WORD})"
    rf"|{_SIGN}{_RANGE} ?(?:{_UNIT}|\p{{Sc}}){_END}"
    r"""|\d'\d\d?(?:"|''|(?!\w))"""  # feet and inches
)
NUMBER_PATTERN = rf"(?:{_PHONE}|{_SIGN}{_RANGE}){_END}(?!['-]\w)"

_TIME = regex.compile(r"(\d+)(?:[:.](\d+))? ?([ap])?", regex.IGNORECASE)
_QUANTITY = regex.compile(rf"([-−–+±]?)({_CURRENCY})? ?({_RANGE}) ?(.*)")
_NEXT_TIME = regex.compile(_RANGE_END)
_NUMERIC_DATE = regex.compile(r"(\d\d?)/(\d\d?)/(\d\d|\d{4})")
_NUMERAL = regex.compile(r"\.?\d+(?:[., ]\d+)*")
# Without am or pm, `3:16` may be a score, a ratio or a verse, unless one of these precedes it.
_TIME_CUE = regex.compile(
    r"(?i)(?<=\b(?:at|by|until|till|before|after|around|about|since|it's|it is|"
    r"(?:from|between)(?: \S+ (?:to|and))?) )"
)
# `Python 3.12`, `section 4.2` and `at 7.30` are not decimal numbers.
_IDENTIFIER_CUE = regex.compile(
    r"(?<=(?:\w \p{Lu}\p{Ll}\w*|\b(?i:version|section|chapter|figure|table|page|paragraph|article"
    r"|exercise|step|rule|item|python|windows|android|ios|macos|ubuntu|usb|http)) )"
    rf"\d++\.\d++(?! ?%| per|{_SCALE_WORD})"
    r"|(?<=\bat )\d\d?\.[0-5][05](?![\w%]| [a-z]*(?:per|s\b))"
)


@dataclass(frozen=True)
class ValueFormatter:
    """Each `format_*` method takes the value at `sentence[start:]`. A code of "" is unknown."""

    source_code: str
    target_code: str

    def format_number(self, value: str, sentence: str = "", start: int = 0) -> str:
        if value.isdecimal() or _IDENTIFIER_CUE.match(sentence, start):
            return value
        if self.source_code == "en" and (date := _NUMERIC_DATE.fullmatch(value)):
            return self._reorder_date(*date.groups())
        return _NUMERAL.sub(lambda match: self._convert_separators(match[0]), value)

    def format_quantity(self, value: str) -> str:
        sign, currency, amount, unit = _QUANTITY.match(value).groups("")
        if unit.startswith("'") or not self._has_locales:
            return value
        amount = self.format_number(amount)
        if not currency:
            return f"{sign}{amount} {unit}"
        is_prefix = numbers.format_currency(1, "EUR", locale=self.target_code).startswith("€")
        return sign + (f"{currency}{amount}{unit}" if is_prefix else f"{amount}{unit} {currency}")

    def format_time(self, value: str, sentence: str, start: int) -> str:
        hour, minute, meridiem = _parse_time(value)
        if not meridiem and (range_end := _NEXT_TIME.match(sentence, start + len(value))):
            # `7 to 9 pm` starts in the evening, and `9 to 5 pm` in the morning.
            end_hour, _, meridiem = _parse_time(range_end[0])
            if hour % 12 > end_hour % 12:
                meridiem = "a" if meridiem == "p" else "p"
        if not (self._has_locales and (meridiem or _TIME_CUE.match(sentence, start))):
            return value
        if meridiem:
            hour = hour % 12 + 12 * (meridiem == "p")
        if self.target_code == "fr":  # CLDR has `19:30`, which French uses on displays only
            return f"{hour} h {minute:02}" if minute else f"{hour} h"
        text = dates.format_time(datetime.time(hour, minute), "short", locale=self.target_code)
        return " ".join(text.split())

    def list_variants(self, formatted: str) -> list[str]:
        """Other spellings that a training pair's target may have for a formatted value."""
        if time := regex.fullmatch(r"(\d+)(?: h ?|:)(\d*)", formatted):
            hour, minute = time.groups()
            separators = (" heures ", " heure ", " h ", "h", ":")
            variants = [f"{hour}{separator}{minute or '00'}" for separator in separators]
            if minute in ("", "00"):
                # The period of the day is part of the value: `19 h du matin` must not be learnt.
                variants += [f"{hour}{separator.rstrip()}" for separator in separators[:-1]]
            return [*(f"{variant} du matin" for variant in variants), *variants]
        if formatted.isdecimal():
            if len(formatted) == 4:
                return [f"{formatted[0]} {formatted[1:]}"]
            return _spell_integer(formatted, self.target_code) if len(formatted) < 4 else []
        return [
            formatted.replace(" ", ""),
            formatted.replace(".", ","),
            *(regex.sub(r"(?<=\d) (?=\d)", separator, formatted) for separator in ("", ".")),
            formatted.replace(" $", " dollars").replace(" €", " euros"),
        ]

    @cached_property
    def _has_locales(self) -> bool:
        return all(
            code and localedata.exists(code) for code in (self.source_code, self.target_code)
        )

    @cached_property
    def _separators(self) -> list[tuple[str, str]]:
        """The group and decimal separators of the source and the target language."""
        return [
            (numbers.get_group_symbol(code).strip() or " ", numbers.get_decimal_symbol(code))
            for code in (self.source_code, self.target_code)
        ]

    def _reorder_date(self, first: str, second: str, year: str) -> str:
        """Swap month and day if the date can only be month-first, and the target is day-first."""
        if self._has_locales and int(first) <= 12 < int(second) <= 31:
            pattern = dates.get_date_format("short", locale=self.target_code).pattern
            if pattern.startswith("d"):
                first, second = second, first
        return f"{first}/{second}/{year}"

    def _convert_separators(self, numeral: str) -> str:
        """Return `numeral` unchanged unless it is well formed: `1.2.3` and `1,2` are not."""
        if not self._has_locales:
            return numeral
        (group, decimal), (target_group, target_decimal) = self._separators
        integer, point, fraction = numeral.partition(decimal)
        first, *groups = (integer or "0").split(group)
        is_grouped = not groups or (len(first) <= 3 and all(len(part) == 3 for part in groups))
        if not (is_grouped and "".join([first, *groups, fraction]).isdecimal()):
            return numeral
        return target_group.join([first, *groups]) + (point and target_decimal) + fraction


def is_ambiguous_date(text: str) -> bool:
    """Whether `text` is a different date in American and in British usage."""
    date = _NUMERIC_DATE.fullmatch(text)
    return bool(date) and int(date[1]) != int(date[2]) and max(int(date[1]), int(date[2])) <= 12


def _parse_time(text: str) -> tuple[int, int, str]:
    """Return the hour, the minute, and "a", "p" or ""."""
    hour, minute, meridiem = _TIME.search(text).groups("")
    return int(hour), int(minute or 0), meridiem.lower()


@lru_cache(maxsize=2048)
def _spell_integer(digits: str, code: str) -> list[str]:
    from num2words import CONVERTER_CLASSES, num2words  # training only

    # 1 is omitted because it is also the indefinite article.
    return [num2words(digits, lang=code)] if code in CONVERTER_CLASSES and int(digits) > 1 else []
