"""Scores the bundled models, and remakes their cards, the table of scores and the length chart.

python scripts/score_bundled.py EVAL

EVAL is a directory with tatoeba-test.tsv, diabla-test.tsv, flores200-devtest.tsv and
hansards-test.tsv.
"""

import argparse
import re
from pathlib import Path

import s2s
from s2s import plots
from s2s.config import ARCHITECTURES, DEFAULT_MODEL, Score
from s2s.corpus.reading import read_corpus
from s2s.evaluation import alignment, bleu
from s2s.serialization import checkpoint
from s2s.serialization.checkpoint import Model
from s2s.serialization.files import write_json
from s2s.serialization.model_card import format_score_table

ROOT = Path(__file__).parent.parent
HEADLINE_TEST_SET = "tatoeba-test"


def score_translations(model: Model, trained_on: str, path: Path) -> Score:
    groups = bleu.group_references(read_corpus([path]).pairs)
    translations = s2s.translate(model, groups)
    texts = translations, list(groups.values())
    by_length = (
        bleu.compute_bleu_by_length(translations, groups)
        if path.stem == HEADLINE_TEST_SET
        else None
    )
    return Score(
        trained_on,
        path.stem,
        len(groups),
        bleu.compute_bleu(*texts),
        bleu.compute_chrf(*texts),
        by_length,
    )


def score_alignments(model: Model, trained_on: str, path: Path) -> Score:
    corpus = read_corpus([path])
    gold = [links for text in corpus.extras if (links := alignment.parse_gold_links(text))]
    predicted = [alignment.align_words(model, *pair) for pair in corpus.pairs]
    diagonal = [alignment.align_diagonally(*pair) for pair in corpus.pairs]
    return Score(
        trained_on,
        path.stem,
        len(gold),
        alignment_error=alignment.compute_error_rate(predicted, gold),
        diagonal_error=alignment.compute_error_rate(diagonal, gold),
    )


def replace_table(path: Path, heading: str, table: str) -> None:
    """Replace the first table after `heading` with `table`."""
    pattern = rf"({re.escape(heading)}\n(?:(?!\|).*\n)*)(?:\|.*\n)+"
    text, match_count = re.subn(
        pattern, lambda m: f"{m[1]}{table}\n", path.read_text("utf-8"), count=1
    )
    if not match_count:
        raise SystemExit(f"{path} has no table under {heading}")
    path.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("directory", type=Path, metavar="EVAL")
    directory = parser.parse_args().directory

    rows = ["| Model | Parameters | BLEU | chrF | Alignment error |", "|---" * 5 + "|"]
    by_length = {}
    for name in ARCHITECTURES:
        model = s2s.load(ROOT / "checkpoints" / name, optimize=True)
        is_default = name == DEFAULT_MODEL
        trained_on = "Tatoeba and other corpora" if is_default else "Tatoeba"
        tests = (
            [HEADLINE_TEST_SET, "diabla-test", "flores200-devtest"]
            if is_default
            else [HEADLINE_TEST_SET]
        )
        scores = [
            score_translations(model, trained_on, directory / f"{test}.tsv") for test in tests
        ]
        error = ""
        if model.has_attention:
            scores.append(score_alignments(model, trained_on, directory / "hansards-test.tsv"))
            error = f"{scores[-1].alignment_error:.1f}%"
        write_json(model.directory / checkpoint.SCORES, scores)
        replace_table(model.directory / checkpoint.CARD, "## Scores", format_score_table(scores))
        by_length[name] = scores[0].bleu_by_length or {}
        rows.append(
            f"| `{name}` | {model.parameter_count / 1e6:.2f}M | {scores[0].bleu:.1f} "
            f"| {scores[0].chrf:.1f} | {error} |"
        )
        print(name, format_score_table(scores), sep="\n", end="\n\n")
    replace_table(ROOT / "docs" / "models.md", "## Scores", "\n".join(rows))
    plots.save_length_chart(by_length, ROOT / "docs" / "bleu-by-length.png")


if __name__ == "__main__":
    main()
