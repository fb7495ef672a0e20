"""Make training pairs from English sentences by translating them with T5 (Kim and Rush 2016).

    pip install transformers
    python scripts/distill.py google-t5/t5-base english.txt pairs.tsv

The input has one sentence a line, and no sentence of a test set. Decoding is greedy, on CUDA if
there is a device.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoTokenizer, T5ForConditionalGeneration

PROMPT = "translate English to French: "
DROPPED_FRACTION = 0.2  # of each batch, by mean log-probability
# T5's usual errors: it answers in English, or misses an elision (`Je étudie`).
_ERROR = re.compile(r"\b(the|was|and|is|you|with)\b|\b(?i:je|de|le|la|que|ne|me|te|se) [aeiouéê]")


@torch.inference_mode()
def decode_greedily(t5: T5ForConditionalGeneration, source: Tensor) -> tuple[Tensor, Tensor]:
    """The ids and mean log-probability for each row of `source` [B, S], which has no padding.

    Unlike in `generate`, finished rows leave the batch.
    """
    states = t5.encoder(source).last_hidden_state
    generated = source.new_zeros(len(source), 2 * source.shape[1])
    scores = torch.zeros(len(source), device=source.device)
    rows = torch.arange(len(source), device=source.device)
    previous, cache = torch.zeros_like(rows), None
    is_running = torch.ones_like(rows, dtype=torch.bool)
    for step in range(generated.shape[1]):
        output = t5(
            encoder_outputs=(states,), decoder_input_ids=previous[:, None], past_key_values=cache
        )
        best, previous = output.logits[:, 0].log_softmax(dim=-1).max(dim=-1)
        cache = output.past_key_values
        scores[rows] += best * is_running
        generated[rows, step] = previous * is_running
        is_running &= previous != t5.config.eos_token_id
        running = is_running.nonzero()[:, 0]
        if len(running) <= len(source) // 100:  # the last few are mostly loops
            break
        if len(running) < 0.7 * len(rows):
            cache.batch_select_indices(running)
            rows, states, previous, is_running = (
                tensor[running] for tensor in (rows, states, previous, is_running)
            )
    return generated, scores / (generated != 0).sum(dim=1).clamp(min=1)


def batch_by_length(sources: list[list[int]], token_count: int) -> Iterator[list[int]]:
    """Indices of sources with the same length, at most `token_count` tokens at a time."""
    groups: dict[int, list[int]] = {}
    for index, source in enumerate(sources):
        groups.setdefault(len(source), []).append(index)
    for length, indices in sorted(groups.items()):
        batch_size = token_count // length
        for start in range(0, len(indices), batch_size):
            yield indices[start : start + batch_size]


def is_plausible(english: str, french: str) -> bool:
    """False where T5 echoed the English, looped, stopped early or made one of its usual errors."""
    return french != english and 0.7 < len(french) / len(english) < 2 and not _ERROR.search(french)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a T5 model: a Hub id or a directory")
    parser.add_argument("input_path", type=Path)
    parser.add_argument("output_path", type=Path)
    parser.add_argument("--batch-tokens", type=int, default=20_000)
    parser.add_argument("--max-length", type=int, default=64, help="in tokens, with the prompt")
    arguments = parser.parse_args()

    device, dtype = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", None)
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    t5 = T5ForConditionalGeneration.from_pretrained(arguments.model).to(device, dtype)
    sentences = arguments.input_path.read_text(encoding="utf-8").splitlines()
    sources = tokenizer(
        [PROMPT + text for text in sentences], return_attention_mask=False
    ).input_ids
    with arguments.output_path.open("x", encoding="utf-8") as output_file:
        for indices in batch_by_length(sources, arguments.batch_tokens):
            source = torch.tensor([sources[index] for index in indices], device=device)
            if source.shape[1] > arguments.max_length:
                break
            generated, scores = decode_greedily(t5, source)
            is_kept = scores >= scores.quantile(DROPPED_FRACTION)
            is_kept &= (generated == tokenizer.eos_token_id).any(dim=1)
            # T5 has no token for À, Ç, ï or œ, among others.
            is_kept &= (torch.cat([source, generated], 1) != tokenizer.unk_token_id).all(dim=1)
            translations = tokenizer.backend_tokenizer.decode_batch(generated.tolist())
            for index, french, keep in zip(indices, translations, is_kept.tolist(), strict=True):
                if keep and is_plausible(sentences[index], french):
                    output_file.write(f"{sentences[index]}\t{french}\n")
            print(f"Translated {len(indices):,} sentences of {source.shape[1]} tokens", flush=True)


if __name__ == "__main__":
    main()
