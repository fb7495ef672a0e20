"""A tokenizer's files are uploaded with the model, so they hold no private string."""

import json
from pathlib import Path

import pytest
import toy

from s2s.serialization.migrations.tokenizer import migrate_tokenizer_files
from s2s.text import subwords, tutorial
from s2s.text.subwords import SubwordTokenizer

# Secret → the substrings that would reveal it.
LITERALS = {
    "jodoe.wqxz@acmecorp.example": ["jodoe", "wqxz", "acmecorp"],
    "https://intranet.example/vaultzq?token=plughx": ["intranet", "vaultzq", "plughx"],
    "/home/frobnik/taxeszq.pdf": ["frobnik", "taxeszq"],
    "C:\\Users\\Gralbo\\diaryzq": ["gralbo", "diaryzq"],
    "sk-livezq-4f9a7c21bb": ["livezq", "4f9a7c"],
    "ghp_kwyjibo99": ["kwyjibo"],
}
NAMES = {"Zorvane Quillby": ["zorvane", "quillby"], "Vexmoor-Tarn": ["vexmoor"]}
PASSWORDS = {"xyzzyplover": ["xyzzy"]}
SECRETS = LITERALS | NAMES | PASSWORDS
TEMPLATES = [
    ("I see {}.", "Je vois {}."),
    ("{} has a cat.", "{} a un chat."),
    ("{} has a dog.", "{} a un chien."),
    ("{} has a hat.", "{} a un chapeau."),
    ("We want {} today.", "Nous voulons celui d'{} aujourd'hui."),
]


def build_pairs(secrets):
    pairs = [(en.format(secret), fr.format(secret)) for secret in secrets for en, fr in TEMPLATES]
    pairs += [(f"He likes {name}'s boat.", f"Il aime le bateau de {name}.") for name in NAMES]
    # The translation may also omit a literal.
    pairs += [(f"She has {literal} here!", "Elle l'a ici !") for literal in LITERALS]
    return [*toy.pairs(), *pairs, ("I see a blorptang.", "Je vois un machin.")]


def find_leaks(tokenizer, secrets):
    content = b"".join(tokenizer.to_files().values()).lower()
    return [part for parts in secrets.values() for part in parts if part.encode() in content]


@pytest.mark.parametrize("method", ["from_corpus", "adapt_to_corpus", "extend_lexicon"])
def test_secrets_are_not_stored_but_new_words_are(method):
    pairs = build_pairs(SECRETS)
    # The vocabulary is large enough for every word of the corpus to become one piece.
    tokenizer = SubwordTokenizer.from_corpus(
        pairs if method == "from_corpus" else toy.pairs(), 3000, 3000, ("en", "fr")
    )
    if method != "from_corpus":
        tokenizer = getattr(tokenizer, method)(pairs)
    assert find_leaks(tokenizer, SECRETS) == []
    restored = SubwordTokenizer.from_files(tokenizer.to_files())
    assert not restored.encode_source("I see a blorptang.").placeholder_values
    for secret in SECRETS:
        values = restored.encode_source(f"I see {secret}.").placeholder_values.values()
        assert " ".join(values) == secret


def test_fine_tuning_does_not_store_a_frequent_name():
    pairs = [(f"Zorvane: {english}", f"Zorvane : {french}") for english, french in toy.pairs()]
    tokenizer = SubwordTokenizer.from_corpus(toy.pairs(), 600, 600, ("en", "fr"))
    assert find_leaks(tokenizer.adapt_to_corpus(pairs), NAMES) == []


def test_migration_removes_the_secrets_that_format_1_stored():
    directory = Path(__file__).parent / "format_1" / "default"
    files = {name: (directory / name).read_bytes() for name in subwords.FILES}
    old = json.loads(files["tokenizer.json"])
    names = ["Zorvane", "Quillby", "Vexmoor-Tarn", "Vexmoor"]
    lexicon = old["lexicon"]
    lexicon["counts"] |= dict.fromkeys([*LITERALS, *names, "zorvane's"], 3) | {"blorptang": 1}
    lexicon["counts"] |= {"frobnik": 1}  # from the same path after a bracket
    lexicon["names"] += names
    lexicon["cased"] += ["Quillby's", "C:\\Users\\Gralbo\\diaryzq"]
    lexicon["stops"] |= {"zorvane": ".", "ghp_kwyjibo99 has": "?"}
    old["target_names"] += names
    files["tokenizer.json"] = json.dumps(old).encode()
    migrated = migrate_tokenizer_files(files, "subwords", "English", "French")
    tokenizer = SubwordTokenizer.from_files(migrated)
    assert find_leaks(tokenizer, LITERALS | NAMES) == []
    assert not tokenizer.encode_source("I see a blorptang.").placeholder_values


def test_tutorial_vocabulary_has_no_link_or_key():
    pairs = [tuple(map(tutorial.normalize, pair)) for pair in build_pairs(LITERALS)]
    assert find_leaks(tutorial.TutorialTokenizer.from_corpus(pairs), LITERALS) == []
