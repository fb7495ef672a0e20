import random

import pytest

from s2s.corpus.pairs import Pair
from s2s.corpus.splitting import exclude_sources, hold_out
from s2s.errors import S2SError

SPELLINGS = ["It's café {}.", "it’s CAFÉ {} !", "«Its  cafe\u0301\xa0{}»"]


@pytest.mark.parametrize("seed", range(20))
def test_no_spelling_of_a_dev_sentence_is_trained_on(seed):
    rng = random.Random(seed)
    numbers = [0, 1, *rng.choices(range(80), k=rng.randrange(200))]
    pairs = [Pair(rng.choice(SPELLINGS).format(number), str(number)) for number in numbers]
    train, dev = hold_out(pairs, seed)
    assert train and dev
    assert sorted(train + dev) == sorted(pairs)
    assert not {pair.target for pair in train} & {pair.target for pair in dev}
    assert exclude_sources(pairs, dev) == train


@pytest.mark.parametrize(("sentence_count", "expected"), [(2, 1), (300, 30), (12_000, 1000)])
def test_dev_is_a_tenth_within_bounds(sentence_count, expected):
    pairs = [Pair(f"слово {number}", "mot") for number in range(sentence_count)]
    assert len(hold_out(pairs, 0)[1]) == expected


def test_seed_determines_the_split():
    pairs = [Pair(str(number), "mot") for number in range(100)]
    assert hold_out(pairs, 1) == hold_out(pairs, 1) != hold_out(pairs, 2)


def test_one_sentence_cannot_be_split():
    with pytest.raises(S2SError, match="--dev"):
        hold_out([Pair("Go.", "Va."), Pair("go!", "Allez !")], 0)
