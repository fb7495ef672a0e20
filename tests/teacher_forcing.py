"""The reference that beam search is compared with: one whole pass of the network."""

import torch

from s2s.decoding.hypotheses import Hypothesis
from s2s.models.base import shift_right


@torch.no_grad()
def score_target(network, request, target):
    source, pieces = torch.tensor([request.source]), torch.tensor([target])
    memory, output = network.run_encoder_decoder(source, shift_right(pieces))
    log_probabilities = network.compute_logits(output, memory)[0].log_softmax(dim=-1)
    attention = output.prior_attention
    if attention is not None:
        attention = network.compute_token_attention(pieces, attention, memory)[0].numpy()
    return Hypothesis(target, log_probabilities[range(len(target)), target].numpy(), attention)
