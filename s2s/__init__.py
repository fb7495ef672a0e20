"""English to French with a GRU encoder-decoder, and the attention that it used.

model = s2s.load()
s2s.evaluate(model, "She bought a red car.").text
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from s2s.errors import S2SError

if TYPE_CHECKING:
    from s2s.decoding.steering import alternatives, block, force, replace_word, restore
    from s2s.decoding.translation import evaluate, translate
    from s2s.serialization.loading import load

__all__ = [
    "S2SError",
    "alternatives",
    "block",
    "evaluate",
    "force",
    "load",
    "replace_word",
    "restore",
    "translate",
]


def __getattr__(name: str) -> Any:
    # On first use, so that `s2s --help` does not wait for PyTorch.
    if name not in __all__:
        raise AttributeError(f"module 's2s' has no attribute {name!r}")
    home = {
        "load": "serialization.loading",
        "evaluate": "decoding.translation",
        "translate": "decoding.translation",
    }
    return getattr(import_module(f"s2s.{home.get(name, 'decoding.steering')}"), name)
