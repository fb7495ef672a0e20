"""Format 1 → 2: the settings and state from which a training run resumes."""

from typing import Any

from s2s.serialization.migrations.weights import migrate_tensor_name

_VOCABULARY_TENSORS = ("source_embedding.weight", "target_embedding.weight", "output.weight")


def migrate_settings(saved: dict[str, Any]) -> dict[str, Any]:
    settings, dev = saved["settings"], saved["settings"]["dev"]
    added = {"dev": [dev] if dev else [], "weights": [], "final_weights": []}
    return {"settings": settings | added, "dataset_checksum": saved["corpus"]}


def migrate_state(saved: dict[str, Any], arch: str) -> dict[str, Any]:
    network = {migrate_tensor_name(name, arch): w for name, w in saved["network"].items()}
    # Format 1 keyed each optimizer's state by parameter index. A second optimizer is Muon.
    names_by_optimizer = [list(network)]
    if len(saved["optimizers"]) == 2:
        matrices = [n for n, w in network.items() if w.dim() == 2 and n not in _VOCABULARY_TENSORS]
        names_by_optimizer = [[name for name in network if name not in matrices], matrices]
    parameter_states = {
        names[index]: state
        for names, optimizer in zip(names_by_optimizer, saved["optimizers"], strict=True)
        for index, state in optimizer["state"].items()
    }
    progress, position = saved["progress"], saved["progress"]["position"]
    return {
        "network": network,
        "optimizer": {"parameters": parameter_states, "loss_scale": saved["scaler"].get("scale")},
        "progress": {
            "steps": progress["steps"],
            "seconds": progress["seconds"],
            "preparation_seconds": progress["preparation"],
            "best_bleu": progress["best_bleu"],
            "loader_state": {"shard_index": position["shards"], "fraction": position["share"]},
            "history": progress["history"],
            "snapshots": [],
        },
    }
