import pytest

from s2s.corpus.reading import read_corpus
from s2s.decoding.translation import translate
from s2s.evaluation import alignment, bleu


def test_any_reference_counts_whatever_its_apostrophes_and_spaces():
    groups = bleu.group_references(
        [
            ("a", "Tout autre chose ici."),
            ("b", "Il pleut très fort."),
            ("a", "C’est  un très\u202fbon livre."),
        ]
    )
    hypotheses = ["C'est un très bon livre.", "Il pleut très fort."]
    assert bleu.compute_bleu(hypotheses, list(groups.values())) == 100
    assert bleu.compute_chrf(hypotheses, list(groups.values())) == 100
    upper_case = [text.upper() for text in hypotheses]
    assert bleu.compute_bleu(upper_case, list(groups.values())) < 20
    assert bleu.compute_bleu(upper_case, list(groups.values()), ignore_case=True) == 100


def test_alignment_error_follows_its_formula():
    gold = alignment.parse_gold_links("1-1 2-2 3p3")
    assert gold.sure == {(0, 0), (1, 1)}
    assert alignment.compute_error_rate([{(0, 0), (2, 2), (0, 1)}], [gold]) == pytest.approx(
        100 * (1 - 3 / 5)
    )
    assert alignment.parse_gold_links("CC-BY 2.0") is None


def test_links_count_space_separated_words(default_model):
    links = alignment.align_words(
        default_model, "Yes , she bought a red car.", "Oui, elle a acheté une voiture rouge ."
    )
    assert {(0, 0), (2, 1), (3, 3), (6, 5), (5, 6)} <= links
    assert sorted(target for _, target in links) == list(range(8))


def test_the_bundled_scores_belong_to_the_bundled_weights(default_model, shared):
    (recorded,) = [score for score in default_model.scores if score.test_set == "tatoeba-test"]
    groups = bleu.group_references(read_corpus([shared / "eval" / "tatoeba-test.tsv"]).pairs)
    measured = bleu.compute_bleu(translate(default_model, groups), list(groups.values()))
    assert measured == pytest.approx(recorded.bleu, abs=0.4)  # fp32 and int8 differ a little
