from pathlib import Path

import pytest
import toy

import s2s

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    directory = ROOT.parent / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("needs the corpora in ../shared")
    return directory


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    return toy.write(tmp_path_factory.mktemp("corpus") / "toy.tsv", toy.pairs())


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory, toy_corpus):
    """A finished run of the real trainer. Copy it before changing it."""
    from s2s.training.run import train

    directory = tmp_path_factory.mktemp("models") / "tiny"
    assert train(toy.TINY | {"data": (str(toy_corpus),), "steps": 150}, directory, device="cpu")
    return directory


@pytest.fixture(scope="session")
def default_model():
    """The default model, on this machine's fastest path."""
    return s2s.load(ROOT / "checkpoints" / "default", optimize=True)


@pytest.fixture(scope="session")
def fp32_model():
    """The default model in plain fp32."""
    return s2s.load(ROOT / "checkpoints" / "default")
