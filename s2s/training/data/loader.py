"""The order in which training sees the corpus. It depends only on the seed, so a run can resume."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from s2s.acceleration.fixed_shapes import DeviceRagged, build_buckets, plan_batches
from s2s.errors import S2SError
from s2s.text.subwords import SubwordTokenizer
from s2s.text.tokenizer import Tokenizer
from s2s.training.data import preprocessing
from s2s.training.data.aligner import Aligner
from s2s.training.data.dataset import WeightedPairs, count_pairs
from s2s.training.data.examples import Examples, Indices, compute_word_indices
from s2s.training.data.preprocessing import MAX_PIECES, map_chunks, split_chunks

# A large corpus is encoded one shard at a time, when training reaches it, so that it starts soon.
SHARD_PAIRS = 100_000
_MAX_UNSHARDED_PAIRS = 3 * SHARD_PAIRS
_MIN_STEPS_PER_EPOCH = 40
_MIN_BATCH_TOKENS = 200


class Batch(NamedTuple):
    source: Tensor  # [B, S]
    target: Tensor  # [B, T]
    links: Tensor  # [B, T] the source word that each target piece translates
    alignment_confidence: Tensor  # [B, T]
    source_word_indices: Tensor  # [B, S] the word of each source piece


@dataclass
class LoaderState:
    shard_index: int = 0  # counted over all epochs
    fraction: float = 0  # of the current shard; a fraction stays valid if the batch size changes


class Shard(NamedTuple):
    examples: Examples
    weights: NDArray[np.float64]  # [examples, 2]: the weight and the final weight


class BatchLoader:
    def __init__(
        self,
        groups: Sequence[WeightedPairs],
        tokenizer: Tokenizer,
        batch_tokens: int,
        seed: int,
        aligned: bool,
        device: torch.device,
    ) -> None:
        self.groups, self.tokenizer, self.seed = groups, tokenizer, seed
        self.aligned, self.device = aligned, device
        self.shard_count = self._count_shards(count_pairs(groups))
        self.skipped_count = 0  # pairs that are empty or too long
        self._word_starts = torch.from_numpy(tokenizer.source_word_starts).to(device)
        self._aligner: Aligner | None = None
        self._shards = {0: self._build_shard(0)}
        if self.shard_count == 1:
            self._aligner = None  # frees its table
        fitting = len(self._shards[0].examples.target.values) // _MIN_STEPS_PER_EPOCH
        self.batch_tokens = min(batch_tokens, max(fitting, _MIN_BATCH_TOKENS))
        self._plan_key: tuple[int, bool] | None = None
        self._plan: Sequence[Any] = ()

    def count_epochs(self, state: LoaderState) -> float:
        return (state.shard_index + state.fraction) / self.shard_count

    def load_next_batch(
        self, state: LoaderState, is_final_phase: bool = False, rank: int = 0, world_size: int = 1
    ) -> Batch:
        """This process's batch at `state`, which then moves past every process's batch."""
        index = state.shard_index % self.shard_count
        if index not in self._shards:
            self._shards[index] = self._build_shard(index)
        examples, weights = self._shards[index]
        if self._plan_key != (state.shard_index, is_final_phase):
            self._plan_key = state.shard_index, is_final_phase
            rng = np.random.default_rng([self.seed, state.shard_index])
            # Stochastic rounding: weight 1.5 repeats a pair once or twice.
            counts = (weights[:, int(is_final_phase)] + rng.random(len(weights))).astype(np.int64)
            self._plan = self._plan_batches(examples, counts if counts.any() else counts + 1, rng)
        done_count = round(state.fraction * len(self._plan))
        state.fraction = (done_count + world_size) / len(self._plan)
        if state.fraction >= 1:
            state.shard_index, state.fraction = state.shard_index + 1, 0
        planned = self._plan[(done_count + rank) % len(self._plan)]
        source, target, links, confidence = self._gather_fields(examples, planned)
        word_indices = compute_word_indices(source, self._word_starts)
        return Batch(source.long(), target.long(), links, confidence, word_indices)

    def _count_shards(self, pair_count: int) -> int:
        return -(-pair_count // SHARD_PAIRS) if pair_count > _MAX_UNSHARDED_PAIRS else 1

    def _plan_batches(
        self, examples: Examples, repeat_counts: Indices, rng: np.random.Generator
    ) -> Sequence[Any]:
        rows = np.arange(len(examples)).repeat(repeat_counts)
        return examples.batch_rows(rows, self.batch_tokens, rng)

    def _gather_fields(self, examples: Examples, planned: Any) -> list[Tensor]:
        return [torch.from_numpy(x.pad_rows(planned)).to(self.device) for x in examples.fields]

    def _build_shard(self, index: int) -> Shard:
        tokenizer = preprocessing.serialize_tokenizer(self.tokenizer)
        jobs, weights = [], []
        for pairs, *group_weights in self.groups:
            for chunk in split_chunks(pairs[index :: self.shard_count]):
                jobs.append((chunk, tokenizer))
                weights.append(group_weights)
        parts = map_chunks(preprocessing.encode_pairs, jobs, torch.get_num_threads())
        self.skipped_count += sum(len(chunk) for chunk, _ in jobs) - sum(map(len, parts))
        if not any(parts):
            raise S2SError(f"Every pair has over {MAX_PIECES} pieces. Put one sentence on a row.")
        if self.aligned:
            self._align_parts(parts)
        if self.aligned and isinstance(self.tokenizer, SubwordTokenizer):
            seeds = np.random.SeedSequence([self.seed, index]).generate_state(len(parts)).tolist()
            arguments = [(part, tokenizer, seed) for part, seed in zip(parts, seeds, strict=True)]
            parts += map_chunks(preprocessing.augment_examples, arguments, torch.get_num_threads())
            weights *= 2
        return Shard(Examples.concatenate(parts), np.repeat(weights, list(map(len, parts)), axis=0))

    def _align_parts(self, parts: Sequence[Examples]) -> None:
        """The aligner is trained on the first shard."""
        examples, tokenizer = Examples.concatenate(parts), self.tokenizer
        if self._aligner is None:
            sizes = tokenizer.source_size, tokenizer.target_size
            self._aligner = Aligner(examples, *sizes, self.device)
        self._aligner.annotate_examples(examples, tokenizer.source_word_starts)
        start = 0
        for part in parts:
            stop = start + len(part.target.values)
            part.links.values[:] = examples.links.values[start:stop]
            part.confidence.values[:] = examples.confidence.values[start:stop]
            start = stop


class FixedShapeLoader(BatchLoader):
    """For CUDA graphs: the whole corpus is on the device, and batches have a few fixed shapes."""

    _device_fields: Sequence[DeviceRagged] = ()

    def _count_shards(self, pair_count: int) -> int:
        return 1

    def _plan_batches(
        self, examples: Examples, repeat_counts: Indices, rng: np.random.Generator
    ) -> Sequence[Any]:
        if not self._device_fields:
            fields = examples.fields
            self._device_fields = [DeviceRagged(x.values, x.lengths, self.device) for x in fields]
            lengths = examples.source.lengths, examples.target.lengths
            self._buckets = build_buckets(*lengths, self.batch_tokens)
        return plan_batches(self._buckets, repeat_counts, rng, self.device)

    def _gather_fields(self, examples: Examples, planned: Any) -> list[Tensor]:
        (rows, bucket), (source, *target_fields) = planned, self._device_fields
        padded = [field.pad_rows(rows, bucket.target_length) for field in target_fields]
        return [source.pad_rows(rows, bucket.source_length), *padded]
