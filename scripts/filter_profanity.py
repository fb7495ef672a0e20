"""Drop pairs whose French swears where the English does not.

    python scripts/filter_profanity.py pairs.tsv filtered.tsv

Such pairs teach a model to translate `I messed up` as `j'ai merdé`.
"""

import argparse
import re
from pathlib import Path

FRENCH_PROFANITY = re.compile(
    r"\b(?:(?:em|dé)?merd\w*|putain\w*|putes?|fout\w*|en fous"
    r"|fous(?=-| (?:de|le camp|la paix|pas|rien|ici|là)\b)"
    r"|chi(?:er|ez|é|ante?s?|ottes?|eurs?|euses?)|conn(?:ard|asse|erie|e)s?"
    r"|(?:un|le|ce|quel|des|les|gros|petit|sale|pauvre|est|es|suis|trop|si|de) cons?(?!-)"
    r"|déconn(?:e|es|er|ez|é)|salop\w?s?|saloperies?|salauds?|encul\w+|enfoirés?|couill\w+"
    r"|bordels?|bordéliques?|(?<!pique.)niqu(?:e|er|é|ée)|culs?(?!.de.sac)|ta gueule|vos gueules"
    r"|branl(?:er|eur|ette)s?)\b"
)
ENGLISH_PROFANITY = re.compile(
    r"fuck|shit|bitch|damn|\b(?:crap\w*|(?:jack|dumb|smart|bad)?ass(?:es|holes?)?|arse\w*|piss\w*"
    r"|bastards?|cunts?|dick\w*|pricks?|whore\w*|slut\w*|bollocks|bugger\w*|wank\w*|brothels?"
    r"|bloody|wtf)\b"
)


def has_unmatched_profanity(english: str, french: str) -> bool:
    return bool(FRENCH_PROFANITY.search(french.lower())) and not ENGLISH_PROFANITY.search(
        english.lower()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("input", type=Path, help="UTF-8 rows of english<TAB>french")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    with arguments.input.open(encoding="utf-8") as file:
        rows = list(file)
    kept_rows = [row for row in rows if not has_unmatched_profanity(*row.partition("\t")[::2])]
    arguments.output.write_text("".join(kept_rows), encoding="utf-8")
    print(f"Kept {len(kept_rows):,} of {len(rows):,} pairs.")


if __name__ == "__main__":
    main()
