"""The contract that every architecture keeps, and what sets each apart. Exact, in fp32."""

import pytest
import torch
from teacher_forcing import score_target
from torch import nn
from torch.testing import assert_close

from s2s.config import ARCHITECTURES, NetworkConfig
from s2s.decoding.beam_search import SearchRequest, beam_search
from s2s.models import build_network
from s2s.models.layers import BidirectionalGRU, compute_gru_step
from s2s.text.tokenizer import BOS_ID, EOS_ID, PAD_ID

SOURCE = torch.tensor(
    [
        [5, 6, 7, 8, 9, EOS_ID],
        [9, 4, EOS_ID, PAD_ID, PAD_ID, PAD_ID],
        [7, 7, 5, EOS_ID, PAD_ID, PAD_ID],
    ]
)
MASK = SOURCE != PAD_ID
PREVIOUS = torch.tensor([[BOS_ID, 4, 5, 6], [BOS_ID, 8, 8, 9], [BOS_ID, 7, 6, 5]])


def build_small_network(arch):
    torch.manual_seed(0)
    return build_network(NetworkConfig(arch, 12, 14, 16, 24, 0.3, 2, 10)).eval()


@pytest.fixture(params=ARCHITECTURES)
def network(request):
    return build_small_network(request.param)


def compute_logits(network, source, previous):
    memory, output = network.run_encoder_decoder(source, previous)
    return network.compute_logits(output, memory)


def test_stepping_equals_the_teacher_forced_pass(network):
    memory, expected = network.run_encoder_decoder(SOURCE, PREVIOUS)
    state = network.initialize_state(memory)
    for t in range(PREVIOUS.shape[1]):
        features, attention, state = network.decode(PREVIOUS[:, t, None], state, memory)
        assert_close(features[:, 0], expected.features[:, t])
        assert all(len(tensor) == len(SOURCE) for tensor in state)
        assert (attention is not None) == network.has_attention
        if network.has_attention:
            assert_close(attention[:, 0], expected.prior_attention[:, t])


def test_padding_and_other_rows_change_nothing(network):
    _, batched = network.run_encoder_decoder(SOURCE, PREVIOUS)
    for row, length in enumerate(MASK.sum(dim=1)):
        inputs = SOURCE[row, None, :length], PREVIOUS[row, None]
        _, alone = network.run_encoder_decoder(*inputs)
        assert_close(
            compute_logits(network, *inputs)[0], compute_logits(network, SOURCE, PREVIOUS)[row]
        )
        if network.has_attention:
            assert_close(alone.prior_attention[0], batched.prior_attention[row, :, :length])
            assert_close(alone.prior_attention[0].sum(dim=-1), torch.ones(4))


def test_search_returns_what_forcing_its_choice_gives(network):
    requests = [SearchRequest(row[row != PAD_ID].tolist(), 7, 6) for row in SOURCE]
    for request, hypotheses in zip(
        requests, beam_search(network, requests, 3, n_best=3), strict=True
    ):
        assert hypotheses[0].ids == beam_search(network, [request], 3)[0][0].ids
        for hypothesis in hypotheses:
            forced = score_target(network, request, hypothesis.ids)
            assert_close(forced.log_probabilities, hypothesis.log_probabilities)
            assert_close(forced.attention, hypothesis.attention)


def test_beam_of_one_is_greedy(network):
    generated_ids = [BOS_ID]
    while generated_ids[-1] != EOS_ID and len(generated_ids) < 8:
        best = compute_logits(network, SOURCE[:1], torch.tensor([generated_ids]))[0, -1].argmax()
        generated_ids.append(EOS_ID if len(generated_ids) == 7 else int(best))
    assert (
        beam_search(network, [SearchRequest(SOURCE[0].tolist(), 7)], 1)[0][0].ids
        == generated_ids[1:]
    )


@pytest.mark.parametrize("arch", ["location", "bahdanau"])
def test_the_attention_returned_is_the_attention_used(arch):
    """A source position with no weight has no effect, and one with weight has."""
    network = build_small_network(arch)
    memory = network.encode(SOURCE, MASK)
    state = network.initialize_state(memory)
    values = memory.values.detach().requires_grad_()
    mask = MASK.clone()
    mask[:, 1] = False
    features, attention, _ = network.decode(
        PREVIOUS[:, :1], state, memory._replace(values=values, mask=mask)
    )
    features[..., 0].sum().backward()
    influence = values.grad.norm(dim=-1)
    assert_close(influence / influence.sum(dim=-1, keepdim=True), attention[:, 0])
    assert not attention[:, 0, 1].any()


def test_the_default_models_attention_is_each_positions_fraction_of_the_piece_score():
    """Removing a position lowers the piece's score by exactly that position's weight."""
    network = build_small_network("default")
    nn.init.normal_(network.output.bias)
    target = [4, 9, 6, EOS_ID]
    heatmap = torch.from_numpy(
        score_target(network, SearchRequest(SOURCE[0].tolist()), target).attention
    )
    memory, output = network.run_encoder_decoder(SOURCE[:1], torch.tensor([[BOS_ID, *target[:-1]]]))

    def compute_target_scores(prior):
        table = network.compute_logits(output._replace(prior_attention=prior), memory)
        return table[0, range(4), target].exp()

    prior = output.prior_attention
    for position, one_hot in enumerate(torch.eye(SOURCE.shape[1])):
        remaining = compute_target_scores(prior * (1 - one_hot)) / compute_target_scores(prior)
        assert_close(1 - remaining, heatmap[:, position])


@pytest.mark.parametrize("blocked", [(), (1, 3)])
def test_the_default_models_attention_weights_the_next_steps_context(blocked):
    network = build_small_network("default")
    (best,), *_ = beam_search(
        network, [SearchRequest(SOURCE[0].tolist(), 2, 9, blocked)], 1, [forbid_empty_target]
    )
    memory = network.encode(SOURCE[:1], MASK[:1])
    values, mask = memory.values.detach().requires_grad_(), MASK[:1].clone()
    mask[:, list(blocked)] = False
    memory = memory._replace(values=values, mask=mask)
    previous = torch.tensor([[BOS_ID, best.ids[0]]])
    network.decode(previous, network.initialize_state(memory), memory).features[0, 1, 0].backward()
    influence = values.grad[0].norm(dim=-1)
    assert_close(influence / influence.sum(), torch.from_numpy(best.attention[0]))
    assert not best.attention[:, list(blocked)].any()


def forbid_empty_target(log_probabilities, generated_ids, _):
    log_probabilities[:, : EOS_ID + (generated_ids.shape[1] == 0)] = -torch.inf


def compute_first_weights(network, order):
    memory = network.encode(SOURCE[:1], MASK[:1])
    state = network.initialize_state(memory)
    memory = memory._replace(values=memory.values[:, order], keys=memory.keys[:, order])
    return network.decode(PREVIOUS[:1, :1], state, memory).prior_attention[0, 0]


@pytest.mark.parametrize("arch", ["default", "bahdanau"])
def test_content_attention_follows_swapped_outputs(arch):
    swap = [0, 3, 2, 1, 4, 5]
    plain, swapped = (
        compute_first_weights(build_small_network(arch), order) for order in (list(range(6)), swap)
    )
    assert_close(swapped, plain[swap])
    assert not torch.allclose(swapped, plain)


def test_location_attention_ignores_swapped_outputs():
    network = build_small_network("location")
    assert_close(
        compute_first_weights(network, [0, 3, 2, 1, 4, 5]),
        compute_first_weights(network, list(range(6))),
    )


@pytest.mark.parametrize(("arch", "keeps_summary"), [("plain", False), ("context", True)])
def test_only_context_still_sees_the_source_once_its_state_is_zeroed(arch, keeps_summary):
    network = build_small_network(arch)
    memory = network.encode(SOURCE, MASK)
    hidden, *rest = network.initialize_state(memory)
    features = network.decode(PREVIOUS[:, :1], (torch.zeros_like(hidden), *rest), memory).features
    assert torch.allclose(features[0], features[1]) != keeps_summary


def test_lstm_passes_both_states_layer_by_layer():
    network = build_small_network("lstm")
    _, (hidden, cell) = network.encoder(network.source_embedding(SOURCE[:1]))
    state = network.initialize_state(network.encode(SOURCE[:1], MASK[:1]))
    assert hidden.shape[0] == 2
    assert_close(state, (hidden.transpose(0, 1), cell.transpose(0, 1)))


def test_the_written_gru_equations_equal_pytorchs():
    gru, inputs, state = nn.GRUCell(5, 7), torch.randn(3, 5), torch.randn(3, 7)
    assert_close(compute_gru_step(gru, inputs, state), gru(inputs, state))


def test_the_backward_gru_starts_at_each_sentences_own_end():
    layer, inputs = BidirectionalGRU(5, 7), torch.randn(3, 6, 5)
    expected, _ = layer.backward_gru(inputs[1, :3].flip(0))
    assert_close(layer(inputs, MASK)[1, :3, 7:], expected.flip(0))
