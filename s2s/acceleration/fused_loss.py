"""`default`'s cross-entropy, label smoothing included, without keeping a [B, T, V] table.

With logit(y) = log decoder_score(y) + log marginal(y), the smoothed loss of one position is

    log Σᵧ exp logit(y) - (1 - ε) · logit(target) - ε · meanᵧ logit(y)

Only the first term and the mean of log marginal need the whole vocabulary.
"""

from typing import Any

import torch
from torch import Tensor, nn

from s2s.acceleration import hardware
from s2s.models.base import DecoderOutput, Memory, Network
from s2s.models.default import Default, compute_lexical_scores
from s2s.text.tokenizer import PAD_ID

_SAMPLE_SIZE = 768
_CPU_CHUNK_TOKENS = 512


def supports_fused_loss(network: Network) -> bool:
    return type(network) is Default


def compute_fused_cross_entropy(
    network: Network,
    memory: Memory,
    output: DecoderOutput,
    target: Tensor,
    label_smoothing: float,
    sample: bool = False,
    training_dtype: torch.dtype = torch.float32,
) -> tuple[Tensor, Tensor]:
    """`training.loss.compute_cross_entropy`. With `sample`, an estimate. Call outside autocast."""
    assert memory.lexical_features is not None and output.prior_attention is not None
    table_dtype = hardware.get_exponential_dtype(training_dtype)
    # Both factors of a score pass through the output layer, so its bias counts twice.
    weight, bias = network.output.weight, 2 * network.output.bias
    features, prior = output.features.float(), output.prior_attention.float()
    lexical_features = memory.lexical_features.float()
    memory = memory._replace(lexical_features=lexical_features)
    target_mask = target != PAD_ID

    embedded = nn.functional.embedding(target, weight)
    target_marginal = (prior * compute_lexical_scores(embedded, memory)).sum(dim=-1)
    target_bias = bias.index_select(0, target.flatten()).view_as(target)
    target_logits = (features * embedded).sum(dim=-1) + target_bias + target_marginal.log()
    mean_decoder_logits = features @ weight.mean(dim=0) + bias.mean()

    vocabulary_size, importance_weights = len(bias), torch.ones_like(bias.detach())
    if sample and vocabulary_size > 4 * _SAMPLE_SIZE:
        pieces, importance_weights = sample_vocabulary(target, vocabulary_size)
        weight, bias = weight.index_select(0, pieces), bias[pieces] + importance_weights.log()
    vocabulary_terms, log_partition = FusedLogPartition.apply(
        features.to(table_dtype),
        lexical_features.to(table_dtype),
        prior,
        weight,
        bias,
        importance_weights * (label_smoothing / vocabulary_size),
        target_mask,
    )
    other_terms = torch.lerp(target_logits, mean_decoder_logits, label_smoothing)
    return (
        vocabulary_terms - (other_terms * target_mask).sum(),
        log_partition - (target_logits.detach() * target_mask).sum(),
    )


def sample_vocabulary(target: Tensor, vocabulary_size: int) -> tuple[Tensor, Tensor]:
    """Sampled softmax (Jean et al. 2015): the batch's pieces, and a uniform sample of the rest.

    Returns the pieces and their importance weights.
    """
    in_batch = target.unique()
    other_count = vocabulary_size - len(in_batch)
    # A round total, because the matrix library generates code for each new shape.
    sample_size = min(_SAMPLE_SIZE + 128 - len(in_batch) % 256, other_count)
    sampled = torch.rand(vocabulary_size).index_fill_(0, in_batch, 2).argsort()[:sample_size]
    weights = torch.full((len(in_batch) + sample_size,), other_count / max(sample_size, 1))
    weights[: len(in_batch)] = 1
    return torch.cat([in_batch, sampled]), weights


class FusedLogPartition(torch.autograd.Function):
    """Σ over target positions of log Z - smoothing · log marginal, and of log Z alone.

    It computes the gradients in the forward pass, on a CPU for one cache-sized chunk at a time.
    """

    @staticmethod
    def forward(
        ctx: Any,
        features: Tensor,  # [B, T, E]
        lexical_features: Tensor,  # [B, S, E]
        prior: Tensor,  # [B, T, S]
        weight: Tensor,  # [V, E]
        bias: Tensor,  # [V]
        smoothing: Tensor,  # [V] each piece's part of ε
        target_mask: Tensor,  # [B, T]
    ) -> tuple[Tensor, Tensor]:
        dtype = features.dtype
        grad_weight, grad_bias = torch.zeros_like(weight), torch.zeros_like(bias)
        log_partition, smoothing_term = bias.new_zeros(()), bias.new_zeros(())
        weight, bias, smoothing = weight.to(dtype), bias.to(dtype), smoothing.to(dtype)
        grad_features, grad_lexical_features, grad_prior = [], [], []
        chunk_size = max(1, _CPU_CHUNK_TOKENS // prior.shape[1]) if prior.is_cpu else len(prior)
        inputs = features, lexical_features, prior.to(dtype), target_mask[:, :, None]
        for decoder, lexical, weights, mask in zip(
            *(tensor.split(chunk_size) for tensor in inputs), strict=True
        ):
            decoder_scores = nn.functional.linear(decoder, weight, bias).exp_()  # [B, T, V]
            lexical_scores = (lexical @ weight.T).exp_()  # [B, S, V]
            marginal = weights.bmm(lexical_scores)  # [B, T, V]
            joint = decoder_scores * marginal
            partition = joint.sum(dim=-1, keepdim=True, dtype=torch.float32)
            log_partition += (partition.log() * mask).sum()

            inverse = (mask / partition).to(dtype)
            grad_logits = joint.mul_(inverse)
            grad_marginal = decoder_scores.mul_(inverse).addcdiv_(smoothing, marginal, value=-1)
            smoothing_term += ((marginal.log_() @ smoothing).float() * mask[:, :, 0]).sum()
            grad_prior.append(grad_marginal.bmm(lexical_scores.mT) * mask)
            grad_lexical_logits = (weights * mask).mT.bmm(grad_marginal).mul_(lexical_scores)
            grad_features.append(grad_logits @ weight)
            grad_lexical_features.append(grad_lexical_logits @ weight)
            grad_weight += torch.addmm(
                grad_logits.flatten(0, 1).T @ decoder.flatten(0, 1),
                grad_lexical_logits.flatten(0, 1).T,
                lexical.flatten(0, 1),
            )
            grad_bias += grad_logits.sum(dim=(0, 1))
        gradients = map(torch.cat, (grad_features, grad_lexical_features, grad_prior))
        ctx.save_for_backward(*gradients, grad_weight, grad_bias)
        ctx.mark_non_differentiable(log_partition)
        return log_partition - smoothing_term, log_partition

    @staticmethod
    def backward(ctx: Any, grad_output: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * grad_output for gradient in ctx.saved_tensors), None, None
