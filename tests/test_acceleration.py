"""Each fast path against the plain definition that it replaces."""

import copy

import pytest
import torch
from devices import needs_cuda
from torch import nn
from torch.testing import assert_close

import s2s
from s2s.acceleration import hardware
from s2s.acceleration.cuda_graphs import GraphedFunction
from s2s.acceleration.fused_loss import compute_fused_cross_entropy, sample_vocabulary
from s2s.acceleration.gru import UnrolledGRU, unroll_grus
from s2s.acceleration.inference import optimize_network, skip_initialization
from s2s.config import ARCHITECTURES, NetworkConfig
from s2s.models import build_network
from s2s.models.base import shift_right
from s2s.text.tokenizer import PAD_ID
from s2s.training.loss import compute_cross_entropy

needs_packing = pytest.mark.skipif(not hardware.supports_packed_weights(), reason="needs AVX2")


def generate_ids(row_count, length, vocabulary_size):
    ids = torch.randint(2, vocabulary_size, (row_count, length))
    return ids * (torch.arange(length) < torch.randint(2, length + 1, (row_count, 1)))


def build_problem(arch, target_size=50):
    torch.manual_seed(0)
    network = build_network(NetworkConfig(arch, 40, target_size, 16, 24, 0.1, 2, 10)).eval()
    nn.init.normal_(network.output.bias)
    # More target pieces than one chunk of the fused loss.
    return network, generate_ids(90, 7, 40), generate_ids(90, 9, 50)


def compute_loss_and_gradients(loss_function, network, source, target, *options):
    memory, output = network.run_encoder_decoder(source, shift_right(target))
    losses = torch.stack(loss_function(network, memory, output, target, *options))
    losses = losses / (target != PAD_ID).sum()
    return losses, torch.autograd.grad(losses[0], list(network.parameters()))


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_the_plain_loss_is_cross_entropy_of_the_networks_logits(arch):
    network, source, target = build_problem(arch)
    losses, _ = compute_loss_and_gradients(compute_cross_entropy, network, source, target, 0.1)
    criterion = nn.CrossEntropyLoss(ignore_index=PAD_ID, label_smoothing=0.1)
    assert_close(losses[0], criterion(network(source, target).mT, target))


@pytest.mark.parametrize("label_smoothing", [0.0, 0.1, 0.5])
def test_the_fused_loss_and_its_gradients_equal_the_plain_ones(label_smoothing):
    arguments = *build_problem("default"), label_smoothing
    assert_close(
        compute_loss_and_gradients(compute_fused_cross_entropy, *arguments),
        compute_loss_and_gradients(compute_cross_entropy, *arguments),
        atol=1e-6,
        rtol=1e-4,
    )


def test_the_sampled_loss_estimates_the_full_one():
    arguments = *build_problem("default", target_size=4000), 0.1
    expected, _ = compute_loss_and_gradients(compute_cross_entropy, *arguments)
    estimates = [
        compute_loss_and_gradients(compute_fused_cross_entropy, *arguments, True)[0]
        for _ in range(10)
    ]
    assert not torch.equal(estimates[0], estimates[1])
    assert_close(torch.stack(estimates).mean(dim=0), expected, atol=0, rtol=0.02)


def test_importance_weights_give_an_unbiased_sum():
    torch.manual_seed(0)
    target, scores, estimates = torch.randint(900, (4000,)), torch.rand(5000), []
    for _ in range(50):
        pieces, importance_weights = sample_vocabulary(target, 5000)
        assert torch.isin(target, pieces[importance_weights == 1]).all()
        assert len(pieces.unique()) == len(pieces) < 2000
        estimates.append((scores[pieces] * importance_weights).sum())
    assert_close(torch.stack(estimates).mean(), scores.sum(), rtol=0.01, atol=0)


def test_the_unrolled_gru_and_its_gradients_equal_pytorchs():
    torch.manual_seed(0)
    plain = nn.GRU(5, 7, batch_first=True)
    unroll_grus(unrolled := copy.deepcopy(plain))
    assert type(unrolled) is UnrolledGRU
    inputs, state = torch.randn(3, 6, 5), torch.randn(1, 3, 7, requires_grad=True)
    results = []
    for gru in (plain, unrolled):
        outputs = gru(inputs, state)
        loss = sum(output.sin().sum() for output in outputs)
        results.append((outputs, torch.autograd.grad(loss, [state, *gru.parameters()])))
    assert_close(*results)


@pytest.mark.parametrize("options", [{}, {"batch_first": True, "bidirectional": True}])
def test_other_forms_of_gru_are_left_alone(options):
    unroll_grus(gru := nn.GRU(5, 7, **options))
    assert type(gru) is nn.GRU


def test_skipping_initialization_still_initializes_buffers():
    with skip_initialization():
        buffer = nn.init.uniform_(torch.zeros(3), 1, 2)
    assert (buffer >= 1).all()


@needs_packing
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_the_optimized_network_equals_the_plain_one_in_fp32(arch, monkeypatch):
    monkeypatch.setenv("S2S_PRECISION", "fp32")
    network, source, target = build_problem(arch)
    expected = network.half().float()(source, target)
    optimize_network(network)
    assert not any(type(module) in (nn.Linear, nn.GRU, nn.GRUCell) for module in network.modules())
    assert_close(network(source, target), expected, atol=2e-5, rtol=1e-5)
    # One unpadded sentence and one step take paths of their own.
    sentence = source[:1, : source[0].count_nonzero()]
    assert_close(network(sentence, target[:1, :1]), expected[:1, :1], atol=2e-5, rtol=1e-5)


@needs_packing
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_int8_changes_a_bundled_models_probabilities_by_under_3_per_cent(arch):
    plain, optimized = s2s.load(arch), s2s.load(arch, optimize=True)
    (expected,) = s2s.evaluate(plain, "My sister works in a small shop near the station.").sentences
    actual = s2s.restore(optimized, expected.source.text, expected.target.ids)
    assert abs(actual.piece_probabilities / expected.piece_probabilities - 1).mean() < 0.03


def test_a_gpu_without_kernels_gets_a_message(monkeypatch):
    def raise_no_kernel_image(*args, **kwargs):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging...")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", raise_no_kernel_image)
    with pytest.raises(s2s.S2SError, match=r"no kernel image is available\).*--device cpu"):
        hardware.select_device("cuda")


@needs_cuda
@pytest.mark.parametrize("synchronizes", [False, True])
def test_cuda_graphs_run_each_call_once_and_skip_what_cannot_be_captured(synchronizes):
    total = torch.zeros((), device="cuda")

    def accumulate(values):
        return total.add_(values.sum().item() if synchronizes else values.sum()) * 1

    function, expected = GraphedFunction(accumulate), 0
    for value, length in enumerate([2, 3, 2, 2, 3, 3, 2]):
        expected += value * length
        assert function(torch.full((length,), float(value), device="cuda")).item() == expected
    assert len(function.captures) == (0 if synchronizes else 2)


@needs_cuda
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_cuda_translates_as_the_cpu_does(arch):
    texts = ["She bought a red car.", "Where is the station?", "I have 3 dogs."]
    on_cuda = s2s.load(arch, optimize=True, device="cuda")
    assert on_cuda.network.output.weight.is_cuda
    assert s2s.translate(on_cuda, texts) == s2s.translate(s2s.load(arch), texts)
    assert s2s.force(on_cuda, texts[0], "Elle a une voiture.").text == "Elle a une voiture."
