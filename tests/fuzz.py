"""Seeded random strings of characters that the text layer treats specially."""

import random

FRAGMENTS = [
    *"aZé901 .,!?'\"-–<>{}$€&@#_*/:;()[]%`\t\u200b\u00a0猫я🎵▁²İ\ud800\U0010ff01",
    *["👩‍👧", "http://a.b/c", " the ", ". It ", " pm", " km", ":30", " 000", "Mary ", "S. ", "n't"],
]


def generate_fuzz_texts(count):
    rng = random.Random(0)
    return ["".join(rng.choices(FRAGMENTS, k=rng.randrange(30))) for _ in range(count)]
