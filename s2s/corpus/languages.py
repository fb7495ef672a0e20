"""Language names and ISO 639 codes, from the Unicode CLDR data in Babel."""

import unicodedata
from functools import cache

ENGLISH, FRENCH = "English", "French"

# Loading a locale takes milliseconds, so only these languages are known by their own names.
_AUTONYM_LOCALES = "ca da de es fi hu it nl no pl pt ru sv tr"
# Codes that in a heading, a word list or a file suffix usually mean something else.
_AMBIGUOUS_CODES = "am an arm as bak be ce her ice id is may my no or per run sh so src sun to ts"


def get_language_code(name: str) -> str:
    """The ISO 639-1 code of the language `name`, or "" if it has none."""
    # Translation calls this at start-up, which should not have to load Babel's data.
    return {ENGLISH: "en", FRENCH: "fr"}.get(name) or _load_code_index().get(fold_text(name), "")


def get_language_name(name_or_code: str) -> str | None:
    """The English name for a case-folded, unaccented `fr`, `fra`, `french` or `francais`."""
    code = _load_code_index().get(name_or_code)
    return _load_english_names()[code] if code else None


def fold_text(text: str) -> str:
    """Fold the case of `text` and remove its accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(character for character in decomposed if not unicodedata.combining(character))


@cache
def _load_english_names() -> dict[str, str]:
    from babel import Locale

    names = {code: name for code, name in Locale("en").languages.items() if len(code) == 2}
    return names | {"nb": names["no"]}  # files label the same text with either code


@cache
def _load_code_index() -> dict[str, str]:
    """Map each folded name and each two- or three-letter code to an ISO 639-1 code."""
    from babel import Locale
    from babel.core import get_global

    codes = _load_english_names()
    index = {code: code for code in codes}
    aliases = get_global("language_aliases")
    index |= {alias: code for alias, code in aliases.items() if len(alias) == 3 and code in codes}
    for code in _AMBIGUOUS_CODES.split():
        index.pop(code, None)
    for locale in ("fr", "en", *_AUTONYM_LOCALES.split()):
        names = Locale(locale).languages
        for code in codes if locale in ("fr", "en") else (locale, "en", "fr"):
            if code in names:
                index[fold_text(names[code])] = code
    return index | {"anglaise": "en", "francaise": "fr"}  # as in `Traduction française`
