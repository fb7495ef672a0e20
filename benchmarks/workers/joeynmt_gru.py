"""JoeyNMT's own trainer and search, with a time limit."""

import tempfile
import time
from pathlib import Path
from typing import Any

import sentencepiece
from joeynmt.config import parse_global_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager

from benchmarks.workers.common import Job, compute_throughput, run_worker

VOCABULARY_SIZE = 8000
MAX_PIECES = 100
MIN_STEPS = 3
UNREACHABLE_COUNT = 10**9


class TimedTrainer(TrainManager):
    """Records each step's end time and number of target tokens, without padding."""

    def train_with_timeout(self, seconds: float, data: Any) -> list[tuple[float, int]]:
        self.timings: list[tuple[float, int]] = []
        self.deadline = time.perf_counter() + seconds
        self.train_and_validate(train_data=data, valid_data=data)
        return self.timings

    def _train_step(self, batch: Any) -> Any:
        result = super()._train_step(batch)
        self.timings.append((time.perf_counter(), int(batch.ntokens)))
        if len(self.timings) >= MIN_STEPS and time.perf_counter() >= self.deadline:
            self.stats.is_max_update = True
        return result

    def _save_checkpoint(self, new_best: bool, score: float) -> None:
        """Skip saving: decoding uses the model in memory."""


def run_job(job: Job) -> Job:
    # JoeyNMT calls this method, which sentencepiece has removed, to restrict the pieces to its
    # vocabulary. Here the vocabulary contains every piece, so the call has no effect.
    sentencepiece.SentencePieceProcessor.SetVocabulary = lambda *_: None
    directory = Path(job["directory"])
    if not (directory / "pieces.txt").exists():
        train_tokenizer(directory)
    (directory / "test.en").write_text("".join(f"{line}\n" for line in job["sentences"]), "utf-8")
    return {"runs": [train_model(job, directory, size, unit) for size, unit in job["batches"]]}


def train_tokenizer(directory: Path) -> None:
    """One vocabulary for both languages, with byte fallback and single digits as in s2s."""
    sentencepiece.SentencePieceTrainer.train(
        input=[str(directory / "train.en"), str(directory / "train.fr")],
        model_prefix=str(directory / "subwords"),
        model_type="bpe",
        vocab_size=VOCABULARY_SIZE,
        hard_vocab_limit=False,
        byte_fallback=True,
        split_digits=True,
    )
    tokenizer = sentencepiece.SentencePieceProcessor(str(directory / "subwords.model"))
    pieces = tokenizer.id_to_piece(list(range(len(tokenizer))))
    (directory / "pieces.txt").write_text("\n".join(pieces) + "\n", "utf-8")


def train_model(job: Job, directory: Path, batch_size: int, batch_type: str) -> Job:
    args = parse_global_args(build_config(job, directory, batch_size, batch_type))
    model, train_data, _, test_data = prepare(args, rank=0, mode="train")
    trainer = TimedTrainer(
        rank=0,
        model=model,
        model_dir=args.model_dir,
        device=args.device,
        autocast=args.autocast,
        train_args=args.train,
        dev_args=args.test,
    )
    timings = trainer.train_with_timeout(job["seconds"], train_data)
    result = {
        "parameter_count": sum(weights.numel() for weights in model.parameters()),
        "tokens_per_second": compute_throughput(timings),
        "step_count": len(timings),
    }
    if job["sentences"]:
        # JoeyNMT's detokenizer asserts non-empty output, which an undertrained model violates.
        target = test_data.tokenizer["fr"]
        target.post_process = lambda pieces, **_: target.spm.decode(pieces)
        result["target_token_count"] = sum(len(target(text)) + 1 for _, text in job["pairs"])
        _, _, result["translations"], *_ = predict(
            model, test_data, args.device, n_gpu=0, args=args.test, autocast=args.autocast
        )
    return result


def build_config(job: Job, directory: Path, batch_size: int, batch_type: str) -> Job:
    language_config = {
        "level": "bpe",
        "max_length": MAX_PIECES,
        "voc_file": str(directory / "pieces.txt"),
        "tokenizer_type": "sentencepiece",
        "tokenizer_cfg": {"model_file": str(directory / "subwords.model")},
    }
    gru = {"type": "recurrent", "rnn_type": "gru", "embeddings": {"embedding_dim": 256}}
    return {
        "name": "benchmark",
        "model_dir": tempfile.mkdtemp(dir=directory),
        "use_cuda": False,
        "data": {
            "train": str(directory / "train"),
            "test": str(directory / "test") if job["sentences"] else None,
            "src": {"lang": "en", **language_config},
            "trg": {"lang": "fr", **language_config},
        },
        "model": {
            "tied_embeddings": True,
            "encoder": {**gru, "hidden_size": 256, "num_layers": 2, "bidirectional": True},
            "decoder": {**gru, "hidden_size": 320, "attention": "luong", "init_hidden": "bridge"},
        },
        "training": {
            "batch_size": batch_size,
            "batch_type": batch_type,
            "optimizer": "adam",
            "learning_rate": 1e-3,
            "scheduling": "exponential",
            "decrease_factor": 0.9,
            "clip_grad_norm": 1.0,
            "label_smoothing": 0.1,
            "epochs": UNREACHABLE_COUNT,
            "logging_freq": UNREACHABLE_COUNT,
            "validation_freq": UNREACHABLE_COUNT,
        },
        "testing": {"beam_size": job["beam_size"], "beam_alpha": 1.0, "batch_size": 32},
    }


if __name__ == "__main__":
    run_worker(run_job)
