"""`s2s translate`: translate one text, or each line of standard input."""

import argparse
import json
import queue
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

from s2s.cli.options import (
    Commands,
    add_device_option,
    add_model_option,
    build_range_validator,
    load_model,
)
from s2s.config import DEFAULT_BEAM, MAX_BEAM, MAX_CHARACTERS
from s2s.errors import S2SError

if TYPE_CHECKING:
    from s2s.results import Result
    from s2s.serialization.checkpoint import Model

MAX_BATCH_LINES = 1024
MAX_BATCH_CHARACTERS = 100 * MAX_BATCH_LINES
INPUT_IDLE_TIMEOUT_SECONDS = 0.02

type Line = str | S2SError  # the text, or the reason why it is rejected


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "translate",
        help="translate a text, or each line of standard input",
        description=f"Translate TEXT, or else each line of standard input (UTF-8). The limit is "
        f"{MAX_CHARACTERS:,} characters per text or line.",
    )
    parser.add_argument("text", nargs="?", metavar="TEXT")
    parser.add_argument(
        "--beam",
        type=build_range_validator(int, 1, MAX_BEAM),
        default=DEFAULT_BEAM,
        metavar="K",
        help=f"the beam size (default: {DEFAULT_BEAM})",
    )
    parser.add_argument(
        "--json", action="store_true", help="print JSON with words, attention and notes"
    )
    add_model_option(parser)
    add_device_option(parser)
    parser.set_defaults(run=run_translate)


def run_translate(arguments: argparse.Namespace) -> int:
    from s2s.acceleration.hardware import use_granted_cores
    from s2s.decoding.translation import evaluate

    use_granted_cores()
    model = load_model(arguments.model, optimize=True, device=arguments.device)
    if arguments.text is None:
        return _translate_lines(model, arguments.beam, arguments.json)
    result = evaluate(model, arguments.text, arguments.beam)
    _write_lines([_format_result(result, arguments.json)])
    if not arguments.json:
        for note in dict.fromkeys(note for sentence in result.sentences for note in sentence.notes):
            print(f"Note: {note}", file=sys.stderr)
    return 0


def _translate_lines(model: "Model", beam: int, as_json: bool) -> int:
    from s2s.acceleration.hardware import release_freed_memory
    from s2s.decoding.translation import evaluate_many

    # Not sys.stdin itself: a thread blocked on it would crash interpreter shutdown.
    stream = open(  # noqa: SIM115
        sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", closefd=False
    )
    line_number, has_errors = 0, False
    for lines in _batch_input_lines(_read_lines(stream)):
        texts = [line for line in lines if isinstance(line, str)]
        results = iter(evaluate_many(model, texts, beam, with_confidence=as_json))
        output = []
        for line in lines:
            line_number += 1
            if isinstance(line, str):
                output.append(_format_result(next(results), as_json).replace("\n", " "))
            else:
                print(f"s2s: line {line_number} {line}", file=sys.stderr)
                output.append("")
                has_errors = True
        _write_lines(output)
        release_freed_memory()
    return int(has_errors)


def _read_lines(stream: TextIO) -> Iterator[Line]:
    """A line over `MAX_CHARACTERS` is skipped in chunks, so it never has to fit in memory."""
    while line := stream.readline(MAX_CHARACTERS + 1):
        if len(line.rstrip("\n")) > MAX_CHARACTERS:
            while line and not line.endswith("\n"):
                line = stream.readline(1 << 16)
            yield S2SError(f"is over the limit of {MAX_CHARACTERS:,} characters.")
        elif "\0" in line or "\udc80" <= max(line) <= "\udcff":
            yield S2SError("is not UTF-8 text. Save the file as UTF-8.")
        else:
            yield line.rstrip("\n")


def _batch_input_lines(lines: Iterator[Line]) -> Iterator[list[Line]]:
    """Yield a batch when it is full or the input is idle, so interactive use has low latency."""
    line_queue: queue.Queue[Line | None] = queue.Queue(MAX_BATCH_LINES)

    def enqueue_lines() -> None:
        try:
            for line in lines:
                line_queue.put(line)
        finally:
            line_queue.put(None)

    threading.Thread(target=enqueue_lines, daemon=True).start()
    batch: list[Line] = []
    character_count = 0
    while (line := line_queue.get()) is not None:
        batch.append(line)
        character_count += len(str(line))
        is_full = len(batch) == MAX_BATCH_LINES or character_count > MAX_BATCH_CHARACTERS
        if is_full or _is_input_idle(line_queue):
            yield batch
            batch, character_count = [], 0
    yield batch


def _is_input_idle(line_queue: "queue.Queue[Line | None]") -> bool:
    with line_queue.not_empty:
        return not line_queue.not_empty.wait_for(
            lambda: line_queue.queue, INPUT_IDLE_TIMEOUT_SECONDS
        )


def _format_result(result: "Result", as_json: bool) -> str:
    return json.dumps(result.to_dict(), ensure_ascii=False) if as_json else result.text


def _write_lines(lines: list[str]) -> None:
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.buffer.flush()
