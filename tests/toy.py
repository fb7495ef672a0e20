"""A small made-up corpus that a tiny network learns in seconds."""

import itertools
import random

SUBJECTS = {
    "I see": "Je vois",
    "We want": "Nous voulons",
    "She has": "Elle a",
    "He likes": "Il aime",
}
NOUNS = {
    "cat": "chat",
    "dog": "chien",
    "book": "livre",
    "bed": "lit",
    "boat": "bateau",
    "hat": "chapeau",
}
COLOURS = {"red": "rouge", "green": "vert", "black": "noir", "white": "blanc", "blue": "bleu"}
ENDINGS = {".": ".", " today.": " aujourd'hui.", " here!": " ici !"}
TINY = {"embedding": 32, "hidden": 48, "encoder_layers": 1, "dropout": 0.1, "learning_rate": 0.02}


def pairs():
    rows = [
        (f"{s} a {c} {n}{e}", f"{SUBJECTS[s]} un {NOUNS[n]} {COLOURS[c]}{ENDINGS[e]}")
        for s, n, c, e in itertools.product(SUBJECTS, NOUNS, COLOURS, ENDINGS)
    ]
    random.Random(0).shuffle(rows)
    return rows


def write(path, rows):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in rows), encoding="utf-8")
    return path


def flags(**settings):
    overrides = TINY | settings
    return [
        str(x) for name, value in overrides.items() for x in (f"--{name.replace('_', '-')}", value)
    ]
