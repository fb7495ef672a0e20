"""--grow: start a network with a new vocabulary or more layers from a trained one."""

import torch
from torch import nn

from s2s.models.base import Network
from s2s.serialization.checkpoint import Weights
from s2s.text.pieces import SubwordVocabulary
from s2s.text.placeholders import find_fallback_placeholder
from s2s.text.subwords import SubwordTokenizer


@torch.no_grad()
def transfer_weights(
    weights: Weights, old: SubwordTokenizer, network: Network, new: SubwordTokenizer
) -> None:
    """Load `weights`, which belong to the tokenizer `old`, into `network`, which uses `new`."""
    source, target = map_pieces(new.source, old.source), map_pieces(new.target, old.target)
    mappings = {"source_embedding": source, "target_embedding": target, "output": target}
    for name, tensor in network.state_dict().items():
        if mapping := mappings.get(name.partition(".")[0]):
            old_rows = weights[name].float()
            tensor.copy_(torch.stack([old_rows[ids].mean(dim=0) for ids in mapping]))
        elif name in weights:
            tensor.copy_(weights[name])
    for name, module in network.named_modules():
        if isinstance(module, nn.GRU) and f"{name}.weight_ih_l0" not in weights:
            # With a zero candidate the state stays 0, so a new residual layer changes nothing yet.
            for parameter in module.parameters():
                parameter[2 * module.hidden_size :] = 0


def map_pieces(new: SubwordVocabulary, old: SubwordVocabulary) -> list[list[int]]:
    """For each piece of `new`, the pieces of `old` that spell it."""
    old_ids = {label: token for token, label in enumerate(old.labels)}
    return [
        [old_ids[label]] if label in old_ids else list(old.encode(find_fallback_placeholder(label)))
        for label in new.labels
    ]
