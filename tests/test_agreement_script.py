from s2s.corpus.pairs import Pair
from scripts.agreement import recombine_pairs

NOUNS = [
    ("Open the door.", "Ouvre la porte."),
    ("Open the doors.", "Ouvre les portes."),
    ("It is a tree.", "C'est un arbre."),
    ("I see the trees.", "Je vois les arbres."),
]
CLAUSES = [
    ("We're not ready.", "Nous ne sommes pas prêts."),
    ("We're not ready.", "Nous ne sommes pas prêtes."),
    ("She was old.", "Elle était vieille."),
    ("He was old.", "Il était vieux."),
    ("I'm glad you're happy.", "Je suis content que tu sois heureux."),
    ("I'm glad you're happy.", "Je suis content que tu sois heureuse."),
]


def test_each_noun_gets_the_predicates_of_its_own_gender_and_number():
    generated = recombine_pairs([Pair(*pair) for pair in NOUNS * 3 + CLAUSES], 200)
    assert {pair for pair in generated if pair.source.startswith("The ")} == {
        ("The door was old.", "La porte était vieille."),
        ("The doors are not ready.", "Les portes ne sont pas prêtes."),
        ("The tree was old.", "L'arbre était vieux."),
        ("The trees are not ready.", "Les arbres ne sont pas prêts."),
    }
