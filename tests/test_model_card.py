"""Model cards, and the licence and credits that a fine-tuned model inherits."""

import random
from dataclasses import replace

import pytest
from huggingface_hub import ModelCard

from s2s.config import Score
from s2s.serialization.bundled import find_bundled_models
from s2s.serialization.checkpoint import read_config
from s2s.serialization.model_card import (
    CREDITS_HEADING,
    INHERITANCE_NOTICE,
    INVALID_METADATA_NOTICE,
    build_model_card,
    parse_attribution,
)

BUNDLED_MODELS = find_bundled_models()
CREDITS = "Pairs by [Tatoeba](https://tatoeba.org/pairs.tsv) and/or tatoeba.org, CC BY 2.0 FR."
PARENT_CARD = f"""---
license: cc-by-sa-4.0
---

# A model

## Recipe

python train.py --data recipe.tsv

## Data and licence

{CREDITS}

## Limits

The parent's limits.
"""


def build_card(parent_card=None, **config_overrides):
    config = replace(read_config(BUNDLED_MODELS["plain"]), **config_overrides)
    scores = [Score("10 pairs", "dev", 5, 12.34, 30.0)]
    return build_model_card(config, 1234, scores, "Trained for 5 updates.", parent_card)


def test_card_without_parent_has_no_license():
    card = ModelCard(build_card(target_language="German"))
    assert card.data.language == ["en", "de"]
    assert card.data.license is None
    assert CREDITS_HEADING not in card.text
    assert "| 10 pairs | dev | 5 | 12.3 | 30.0 |  |" in card.text
    assert build_card(build_card()) == build_card()


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_bundled_license_and_credit_tables_are_inherited(name):
    parent_card = (BUNDLED_MODELS[name] / "README.md").read_text(encoding="utf-8")
    card = build_card(parent_card)
    assert ModelCard(card).data.license == ModelCard(parent_card).data.license is not None
    assert "Tatoeba" in card
    section = parent_card.partition(CREDITS_HEADING)[2].partition("\n## ")[0]
    assert all(line in card for line in section.splitlines() if line.startswith("|"))


def test_only_license_and_credits_are_inherited():
    card = build_card(PARENT_CARD)
    assert f"{CREDITS_HEADING}\n\n{INHERITANCE_NOTICE}\n\n{CREDITS}\n\n## Scores" in card
    assert "recipe.tsv" not in card
    assert "limits" not in card


def test_credits_added_at_each_generation_are_inherited_once():
    generator, card, expected = random.Random(0), PARENT_CARD, [CREDITS, INHERITANCE_NOTICE]
    headings = ["## Credits", "### License", "## Acknowledgements", "## Training data"]
    for generation in range(12):
        expected.append(f"Corpus {generation} by its authors.")
        subsection = generator.choice(["", "#### Corpora\n\n"])
        card = build_card(f"{card}\n{generator.choice(headings)}\n\n{subsection}{expected[-1]}\n")
        assert [card.count(text) for text in expected] == [1] * len(expected)
        assert ModelCard(card).data.license == "cc-by-sa-4.0"
    assert build_card(card) == card


def test_custom_license_is_inherited_with_name_and_link():
    metadata = {"license": "other", "license_name": "acme", "license_link": "https://acme.test/l"}
    lines = "".join(f"{key}: {value}\n" for key, value in metadata.items())
    assert parse_attribution(build_card(f"---\n{lines}---\n")).license_metadata == metadata


def test_bom_and_crlf_do_not_change_the_card():
    assert build_card("\ufeff" + PARENT_CARD.replace("\n", "\r\n")) == build_card(PARENT_CARD)


@pytest.mark.parametrize("front_matter", ["license: [", "- a list", "1: a numeric key"])
def test_invalid_front_matter_is_reported_and_credits_are_kept(front_matter):
    card = build_card(PARENT_CARD.replace("license: cc-by-sa-4.0", front_matter))
    assert CREDITS in card
    assert INVALID_METADATA_NOTICE in card


@pytest.mark.parametrize(
    "path",
    [
        "/home/secret/pairs",
        "~/secret",
        "../secret",
        r"C:\Users\secret",
        r"\\server\secret",
        "file:///home/secret",
        "secret.xlsx",
        "data/secret.tsv.gz",
        "`my secret pairs.csv`",
        "[the pairs](./secret)",
        "\n```\npython train.py --data secret\n```\n",
    ],
)
def test_local_paths_in_credits_are_not_inherited(path):
    card = build_card(PARENT_CARD.replace(CREDITS, f"{CREDITS} Read from {path} in May."))
    assert "secret" not in card
    assert CREDITS in card
