"""The default model: a deep bidirectional GRU encoder, and a decoder with posterior attention.

The classics attend and then choose a piece, so their attention is a guess made too early. This
decoder chooses the piece y and its source position s together (Shankar and Sarawagi 2019):

    p(y) ∝ decoder_score(y) · Σₛ prior(s) · lexical_score(s, y)
    posterior(s) = prior(s) · lexical_score(s, y) / Σₛ prior(s) · lexical_score(s, y)

The decoder score says how well y follows the target so far, the prior where the next piece
probably comes from, and the lexical score how well y translates position s. The posterior is the
heatmap's row for y, and weights the context from which the decoder continues.
"""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from s2s.config import NetworkConfig
from s2s.models.base import DecoderOutput, LogitsFunction, Memory, Network, State
from s2s.models.layers import BidirectionalGRU, SequenceDropout

LOCATION_RADIUS = 3  # positions on each side of the last posterior that the prior can favour


class DecoderState(NamedTuple):
    query_state: Tensor  # [B, H] summarizes the target so far
    decoder_state: Tensor  # [B, H] summarizes the contexts as well
    prior: Tensor  # [B, S] for the piece that is read next
    coverage: Tensor  # [B, S] the sum of the posteriors so far


def layer_norm(x: Tensor) -> Tensor:
    """Ba et al. 2016, without a gain: the linear layer that follows supplies the scale."""
    return torch.layer_norm(x, x.shape[-1:])


def compute_lexical_scores(embedded: Tensor, memory: Memory) -> Tensor:
    """How well each embedded target piece [B, T, E] translates each position: [B, T, S]."""
    assert memory.lexical_features is not None
    return embedded.bmm(memory.lexical_features.mT).exp()


def compute_posterior(prior: Tensor, lexical_scores: Tensor) -> Tensor:
    """Bayes' rule over source positions. All 0 for BOS, whose prior is all 0."""
    joint = prior * lexical_scores
    return joint / joint.sum(dim=-1, keepdim=True).clamp(min=1e-30)


class PosteriorAttention(nn.Module):
    """The prior is the softmax of three terms:

    query · key                                (Luong et al. 2015)
    + location kernel ∗ the last posterior     (Chorowski et al. 2015)
    - coverage penalty · coverage              (Tu et al. 2016)
    """

    def __init__(self, hidden_size: int, key_size: int) -> None:
        super().__init__()
        self.split_sizes = [key_size, 2 * LOCATION_RADIUS + 1, 1]
        self.query_projection = nn.Linear(hidden_size, sum(self.split_sizes))

    def forward(
        self,
        query_states: Tensor,  # [B, T, H]
        lexical_scores: Tensor,  # [B, T, S] of the pieces just read
        memory: Memory,
        prior: Tensor,  # [B, S]
        coverage: Tensor,  # [B, S]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each read piece's posterior and the next piece's prior, both [B, T, S]; the coverage."""
        queries, kernels, penalties = self.query_projection(query_states).split(
            self.split_sizes, -1
        )
        content_scores = torch.where(memory.mask[:, None], queries.bmm(memory.keys.mT), -torch.inf)

        posteriors, priors = [], []
        steps = (x.unbind(dim=1) for x in (lexical_scores, content_scores, kernels, penalties))
        for lexical, content, location_kernel, coverage_penalty in zip(*steps, strict=True):
            posterior = compute_posterior(prior, lexical)  # [B, S]
            coverage = coverage + posterior
            padded = nn.functional.pad(posterior, (LOCATION_RADIUS, LOCATION_RADIUS))
            shifted = padded.unfold(1, posterior.shape[1], 1)  # [B, 2 * LOCATION_RADIUS + 1, S]
            location = (location_kernel[:, :, None] * shifted).sum(dim=1)  # [B, S]
            prior = (content + location - coverage_penalty * coverage).softmax(dim=-1)
            posteriors.append(posterior)
            priors.append(prior)
        return torch.stack(posteriors, dim=1), torch.stack(priors, dim=1), coverage


class Default(Network):
    description = (
        "Posterior attention: it chooses each piece and its source position together "
        "(Shankar and Sarawagi 2019)."
    )
    attention_description = (
        "A row depends on the word that was chosen: it is each source word’s contribution to "
        "that word’s probability."
    )
    default_settings: ClassVar = {
        "embedding": 256,
        "hidden": 384,
        "encoder_layers": 2,
        "source_vocabulary": 12000,
        "target_vocabulary": 5000,
        "dropout": 0.15,
        "guidance": 0.3,
    }
    hidden_size_multiple = 4

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        embedding_size, hidden_size = config.embedding_size, config.hidden_size
        key_size = hidden_size // 4
        self.dropout = SequenceDropout(config.dropout)

        self.source_embedding = nn.Embedding(config.source_vocabulary_size, embedding_size)
        self.encoder = nn.ModuleList(
            BidirectionalGRU(hidden_size if index else embedding_size, hidden_size // 2)
            for index in range(config.encoder_layer_count)
        )
        self.input_projection = nn.Linear(embedding_size, hidden_size)
        self.key_projection = nn.Linear(hidden_size, key_size)
        self.lexical_projection = nn.Linear(hidden_size, embedding_size)
        self.state_projection = nn.Linear(hidden_size, hidden_size)

        # Dropping whole pieces makes the decoder rely on the source, not just on its own output.
        self.piece_dropout = nn.Dropout1d(config.dropout / 2)
        # Neither GRU reads the other's previous state, so each can run over a whole target at once.
        self.query_gru = nn.GRU(embedding_size, hidden_size, batch_first=True)
        self.attention = PosteriorAttention(hidden_size, key_size)
        self.decoder_gru = nn.GRU(hidden_size, hidden_size, batch_first=True)
        self.feature_projection = nn.Linear(hidden_size, embedding_size)
        # Its weight is also the target embedding (Press and Wolf 2017).
        self.output = nn.Linear(embedding_size, config.target_vocabulary_size)
        for layer in (self.source_embedding, self.output):
            nn.init.normal_(layer.weight, std=embedding_size**-0.5)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        inputs = self.dropout(layer_norm(self.source_embedding(source)))  # [B, S, E]
        # The residual starts from the embedding, which keeps each position about its own word.
        residual = self.input_projection(inputs) / 2  # [B, S, H]
        for layer in self.encoder:
            residual = residual + self.dropout(layer(inputs, mask))
            inputs = layer_norm(residual)
        states = inputs
        mean_state = (states * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        keys = self.key_projection(states)  # [B, S, H / 4]
        lexical_features = layer_norm(self.lexical_projection(self.dropout(states)))  # [B, S, E]
        return Memory(states, keys * keys.shape[-1] ** -0.5, mask, mean_state, lexical_features)

    def initialize_state(self, memory: Memory) -> DecoderState:
        query_state = self.state_projection(memory.summary).tanh()
        zeros = torch.zeros(memory.mask.shape, device=memory.mask.device)
        return DecoderState(query_state, torch.zeros_like(query_state), zeros, zeros)

    def decode(self, previous: Tensor, state: State, memory: Memory) -> DecoderOutput:
        query_state, decoder_state, prior, coverage = state
        embedded = self.embed_target(previous)  # [B, T, E]
        inputs = self.dropout(self.piece_dropout(layer_norm(embedded)))
        query_states, query_state = self.query_gru(inputs, query_state[None])  # [B, T, H]
        query_states = self.dropout(query_states)

        posteriors, priors, coverage = self.attention(
            query_states, compute_lexical_scores(embedded, memory), memory, prior, coverage
        )
        contexts = posteriors.bmm(memory.values)  # [B, T, H]

        context_input = query_states + self.dropout(contexts) / 2
        states, decoder_state = self.decoder_gru(layer_norm(context_input), decoder_state[None])
        features = self.feature_projection(self.dropout(layer_norm(context_input + states)))
        state = DecoderState(query_state[0], decoder_state[0], priors[:, -1], coverage)
        return DecoderOutput(layer_norm(features), priors, state)  # features: [B, T, E]

    def build_logits_function(self, memory: Memory) -> LogitsFunction:
        # Every piece's lexical scores. The bias is the same at each s, so no posterior needs it.
        lexical_scores = self.output(memory.lexical_features).exp()  # [B, S, V]

        def compute_logits(output: DecoderOutput, sentence_indices: Tensor) -> Tensor:
            assert output.prior_attention is not None
            marginal = output.prior_attention @ lexical_scores[sentence_indices]  # Σₛ: [B, T, V]
            return self.output(output.features) + marginal.log()

        return compute_logits

    def compute_token_attention(self, pieces: Tensor, prior: Tensor, memory: Memory) -> Tensor:
        return compute_posterior(prior, compute_lexical_scores(self.embed_target(pieces), memory))

    def embed_target(self, pieces: Tensor) -> Tensor:
        return nn.functional.embedding(pieces, self.output.weight)
