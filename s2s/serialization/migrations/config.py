"""Format 1 → 2: config.json."""

from typing import Any

_NETWORK_KEYS = {
    "source_vocabulary": "source_vocabulary_size",
    "target_vocabulary": "target_vocabulary_size",
    "embedding": "embedding_size",
    "hidden": "hidden_size",
    "encoder_layers": "encoder_layer_count",
    "positions": "max_positions",
}


def migrate_config(saved: dict[str, Any]) -> dict[str, Any]:
    network = {_NETWORK_KEYS.get(key, key): value for key, value in saved["network"].items()}
    return {"guidance": None} | saved | {"network": network}
