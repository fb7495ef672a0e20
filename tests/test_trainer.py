"""Batches and single updates, on every device and precision."""

from collections import Counter

import numpy as np
import pytest
import torch
import toy
from devices import DEVICES, needs_cuda
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from s2s.acceleration import hardware
from s2s.config import ARCHITECTURES, NetworkConfig
from s2s.models import build_network
from s2s.text.subwords import SubwordTokenizer
from s2s.training.data import loader as loader_module
from s2s.training.data import preprocessing
from s2s.training.data.dataset import WeightedPairs
from s2s.training.data.examples import Examples
from s2s.training.data.loader import Batch, BatchLoader, FixedShapeLoader, LoaderState
from s2s.training.distributed import DistributedContext
from s2s.training.loss import Objective
from s2s.training.optimizers import CombinedOptimizer
from s2s.training.settings import Settings
from s2s.training.trainer import Trainer

CPU = torch.device("cpu")
CAPTURABLE = [arch for arch in ARCHITECTURES if arch != "lstm"]  # packing reads lengths on the host
VARIED_PAIRS = [
    (" ".join([english] * (1 + index % 4)), " ".join([french] * (1 + index % 4)))
    for index, (english, french) in enumerate(toy.pairs())
]


@pytest.fixture(scope="module")
def tokenizer():
    return SubwordTokenizer.from_corpus(toy.pairs(), 600, 600, ("en", "fr"))


def build_small_network(arch, tokenizer):
    torch.manual_seed(0)
    sizes = tokenizer.source_size, tokenizer.target_size
    return build_network(NetworkConfig(arch, *sizes, 16, 24, 0.1, 1, 20))


def build_loader(tokenizer, groups=None, loader_class=BatchLoader, aligned=False, device=CPU):
    return loader_class(groups or [WeightedPairs(toy.pairs())], tokenizer, 200, 0, aligned, device)


def load_epoch(loader, is_final_phase=False):
    state, batches = LoaderState(), []
    while loader.count_epochs(state) < 1:
        batches.append(loader.load_next_batch(state, is_final_phase))
    return batches


def count_pairs(batches):
    return Counter(
        tuple(tuple(np.trim_zeros(ids)) for ids in pair)
        for batch in batches
        for pair in zip(batch.source.tolist(), batch.target.tolist(), strict=True)
    )


def count_encoded(tokenizer, pairs):
    return Counter(tuple(map(tuple, tokenizer.encode_pair(*pair))) for pair in pairs)


def test_an_epoch_has_every_pair_once_across_shards_and_processes(tokenizer, monkeypatch):
    monkeypatch.setattr(loader_module, "SHARD_PAIRS", 100)
    monkeypatch.setattr(loader_module, "_MAX_UNSHARDED_PAIRS", 300)
    loader = build_loader(tokenizer)
    assert loader.shard_count == 4
    assert count_pairs(load_epoch(loader)) == count_encoded(tokenizer, toy.pairs())
    first, second = (loader.load_next_batch(LoaderState(), False, rank, 2) for rank in (0, 1))
    assert not torch.equal(first.source, second.source)


def test_weights_repeat_pairs_and_final_weights_replace_them(tokenizer):
    first, second = toy.pairs()[:100], toy.pairs()[100:]
    loader = build_loader(tokenizer, [WeightedPairs(first, 3, 0), WeightedPairs(second, 1, 0.5)])
    assert count_pairs(load_epoch(loader)) == count_encoded(tokenizer, 3 * first + second)
    final = count_pairs(load_epoch(loader, is_final_phase=True))
    assert final <= count_encoded(tokenizer, second)
    assert final.total() == pytest.approx(len(second) / 2, rel=0.2)


def test_worker_processes_give_the_same_batches_as_one_process(tokenizer, monkeypatch):
    monkeypatch.setattr(preprocessing, "CHUNK_SIZE", 100)
    epochs = []
    for core_count in (1, 2):
        monkeypatch.setattr(torch, "get_num_threads", lambda count=core_count: count)
        epochs.append(load_epoch(build_loader(tokenizer, aligned=True)))
    assert_close(*epochs)


def test_fixed_shape_batches_cover_every_pair_in_a_few_shapes(tokenizer):
    loader = build_loader(tokenizer, [WeightedPairs(VARIED_PAIRS)], FixedShapeLoader)
    batches, expected = load_epoch(loader), count_encoded(tokenizer, VARIED_PAIRS)
    shapes = {(batch.source.shape, batch.target.shape) for batch in batches}
    assert 3 <= len(shapes) <= 12 < len(batches)
    counts = count_pairs(batches)
    assert counts.keys() == expected.keys()
    assert counts.total() < 1.1 * expected.total()


def test_long_sources_are_not_batched_with_short_ones():
    rng = np.random.default_rng(0)
    lengths = [(60 if rng.random() < 0.01 else 8, rng.integers(6, 12)) for _ in range(5000)]
    examples = Examples.from_pairs([([5] * source, [5] * target) for source, target in lengths])
    source = examples.source.lengths
    batches = examples.batch_rows(np.arange(5000), 1000, rng)
    assert sum(len(rows) * source[rows].max() for rows in batches) < 1.2 * source.sum()


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize(("dtype", "teacher_forcing"), [(torch.float32, 0.5), (torch.bfloat16, 1)])
def test_updates_lower_the_loss(arch, dtype, teacher_forcing, tokenizer, monkeypatch):
    if arch == "lstm" and dtype not in (torch.float32, hardware.get_training_dtype(CPU)):
        pytest.skip("oneDNN's LSTM needs a processor with bf16")
    monkeypatch.setattr(hardware, "get_training_dtype", lambda device: dtype)
    settings = Settings(steps=30, learning_rate=0.04, teacher_forcing=teacher_forcing, guidance=0.3)
    network, loader = build_small_network(arch, tokenizer), build_loader(tokenizer, aligned=True)
    trainer = Trainer(network, loader, settings, DistributedContext(CPU))
    losses = [loss / token_count for loss, token_count in (trainer.step() for _ in range(30))]
    assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["muon", "adam", "sgd"])
@pytest.mark.parametrize("broken", ["output.bias", "key_projection.weight"])
def test_one_nan_gradient_skips_the_step_for_all_optimizers(name, broken, device, tokenizer):
    network = build_small_network("default", tokenizer).to(device)
    optimizer = CombinedOptimizer(network, name, torch.float16)
    optimizer.learning_rate.fill_(0.01)

    def run_step(factor):
        loss = sum(parameter.square().mean() for parameter in network.parameters())
        optimizer.minimize(loss + factor * network.get_parameter(broken).mean())
        states = optimizer.state_dict()["parameters"].values()
        tensors = [*network.parameters(), *(x for state in states for x in state.values())]
        return [tensor.clone() for tensor in tensors], optimizer.loss_scale.item()

    (before, scale), (skipped, lowered_scale), (after, _) = map(run_step, (1, torch.nan, 1))
    assert_close(skipped, before, atol=0, rtol=0)
    assert lowered_scale == scale / 2
    assert not torch.equal(after[0], before[0])
    assert all(tensor.isfinite().all() for tensor in after)


@pytest.mark.parametrize("arch", CAPTURABLE)
def test_the_loss_stays_on_its_device_and_never_waits_for_the_host(arch, tokenizer):
    """The meta device holds no values, so reading one, or mixing in a CPU tensor, raises."""
    network = build_small_network(arch, tokenizer).to("meta")
    batch = Batch(*(x.to("meta") for x in build_loader(tokenizer).load_next_batch(LoaderState())))
    Objective(network, Settings(guidance=0.3), torch.float32)(batch).objective.backward()
    assert all(parameter.grad.is_meta for parameter in network.parameters())


class OperatorRecorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.tags = set()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.tags.update(func.tags)
        return func(*args, **kwargs or {})


def test_a_whole_step_reads_no_value_on_the_host(tokenizer):
    loader = build_loader(tokenizer, None, FixedShapeLoader, aligned=True)
    network, settings = build_small_network("default", tokenizer), Settings(guidance=0.3)
    trainer = Trainer(network, loader, settings, DistributedContext(CPU))
    with OperatorRecorder() as recorder:
        totals = trainer.step()
    assert torch.Tag.data_dependent_output not in recorder.tags
    with recorder:
        totals[0].item()
    assert torch.Tag.data_dependent_output in recorder.tags


@needs_cuda
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_cuda_computes_the_cpus_loss(arch, tokenizer):
    network, settings = build_small_network(arch, tokenizer).eval(), Settings(guidance=0.3)
    batch = build_loader(tokenizer, aligned=True).load_next_batch(LoaderState())
    expected = Objective(network, settings, torch.float32)(batch).objective
    actual = Objective(network.cuda(), settings, torch.float16)(Batch(*(x.cuda() for x in batch)))
    assert_close(actual.objective.cpu(), expected, rtol=1e-2, atol=0)


@needs_cuda
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("teacher_forcing", [1.0, 0.5])
def test_cuda_graphs_train_as_eager_steps_do(arch, teacher_forcing, tokenizer):
    device, results = torch.device("cuda"), []
    settings = Settings(steps=30, learning_rate=0.02, teacher_forcing=teacher_forcing, guidance=0.3)
    loader = build_loader(tokenizer, None, FixedShapeLoader, True, device)
    for uses_graphs in (False, True):
        network = build_small_network(arch, tokenizer)
        trainer = Trainer(network, loader, settings, DistributedContext(device))
        if not uses_graphs:
            trainer.update = trainer.update.function
        totals = torch.stack([trainer.step() for _ in range(30)])
        results.append(totals[-10:, 0].sum() / totals[-10:, 1].sum())
    assert bool(trainer.update.captures) == (arch in CAPTURABLE)
    assert_close(*results, rtol=0.1, atol=0)
