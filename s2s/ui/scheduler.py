"""Schedules the server's CPU work: requests are decoded together, and none starves the others."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from s2s.config import DEFAULT_BEAM
from s2s.decoding.segmentation import segment_text
from s2s.decoding.translation import MAX_RETRIES, build_result, check_text, translate_sources
from s2s.errors import S2SError
from s2s.results import Result, Sentence
from s2s.serialization.checkpoint import Model
from s2s.text.tokenizer import EncodedSource

MAX_PENDING_REQUESTS = 512
MAX_SHORT_CHARACTERS = 200
MAX_BATCH_PIECES = 640
# 5,000 characters of prose have fewer pieces than this. Only a large model needs the limit.
MAX_BEAM_SEARCH_PIECES = 1800
LARGE_MODEL_PARAMETERS = 4_000_000
GREEDY_NOTE = "This text has unusually many pieces, so it is translated without beam search."


class Scheduler:
    """Each kind of work has its own threads, so that slow work never queues ahead of fast work.

    Its methods must be called from the server's event loop.
    """

    def __init__(self) -> None:
        self._short_texts, self._long_texts = _Batcher("short"), _Batcher("long")
        self._interactive_executor = ThreadPoolExecutor(8, "s2s-interactive")
        self._plot_executor = ThreadPoolExecutor(2, "s2s-plot")
        self._pending_count = 0

    @contextmanager
    def admit_request(self) -> Iterator[None]:
        if self._pending_count >= MAX_PENDING_REQUESTS:
            raise ServerBusyError("the server is busy; try again shortly")
        self._pending_count += 1
        try:
            yield
        finally:
            self._pending_count -= 1

    async def run_interactive[T](self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._interactive_executor.submit(function))

    async def run_plot[T](self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._plot_executor.submit(function))

    async def translate_text[T](
        self, model: Model, text: str, serialize: Callable[[Result], T]
    ) -> T:
        is_short = len(check_text(text)) <= MAX_SHORT_CHARACTERS
        batcher = self._short_texts if is_short else self._long_texts

        async def run[R](function: Callable[[], R]) -> R:
            # For a short text, switching threads would cost more than the work.
            if is_short:
                return function()
            return await asyncio.wrap_future(batcher.executor.submit(function))

        segments = await run(lambda: list(segment_text(model, text)))
        unique_sources = {_get_key(source): source for _, source in segments}
        sources = list(unique_sources.values())
        is_greedy = (
            _count_pieces(sources) > MAX_BEAM_SEARCH_PIECES
            and model.parameter_count > LARGE_MODEL_PARAMETERS
        )
        if is_greedy:
            sources = [replace(source, notes=(*source.notes, GREEDY_NOTE)) for source in sources]
        # One chunk at a time, so that concurrent long texts alternate.
        translations: list[list[Sentence]] = []
        for chunk in _split_into_chunks(sources):
            translations += await batcher.translate_chunk(model, is_greedy, chunk)
        by_key = dict(zip(unique_sources, translations, strict=True))
        parts = [by_key[_get_key(source)] for _, source in segments]
        return await run(lambda: serialize(build_result([gap for gap, _ in segments], parts)))


class ServerBusyError(S2SError):
    pass


class _Job(NamedTuple):
    model: Model
    is_greedy: bool
    sources: list[EncodedSource]
    future: asyncio.Future[list[list[Sentence]]]


class _Batcher:
    """A FIFO queue. The jobs that arrive while one batch is decoded form the next batch."""

    def __init__(self, name: str) -> None:
        self.executor = ThreadPoolExecutor(1, f"s2s-{name}")
        self._jobs: list[_Job] = []
        self._task: asyncio.Task[None] | None = None

    async def translate_chunk(
        self, model: Model, is_greedy: bool, sources: list[EncodedSource]
    ) -> list[list[Sentence]]:
        job = _Job(model, is_greedy, sources, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._process_jobs())
        return await job.future

    async def _process_jobs(self) -> None:
        while self._jobs:
            batch = self._pop_batch()
            try:
                results = await asyncio.wrap_future(self.executor.submit(_translate_jobs, batch))
            except Exception as error:  # each request raises it again
                for job in batch:
                    if not job.future.cancelled():
                        job.future.set_exception(error)
            else:
                for job, result in zip(batch, results, strict=True):
                    if not job.future.cancelled():
                        job.future.set_result(result)

    def _pop_batch(self) -> list[_Job]:
        """The oldest job, and the later ones that have its settings and fit in its batch."""
        first, *others = self._jobs
        batch, self._jobs, piece_count = [first], [], _count_pieces(first.sources)
        for job in others:
            new_count = piece_count + _count_pieces(job.sources)
            is_compatible = job.model is first.model and job.is_greedy == first.is_greedy
            if is_compatible and new_count <= MAX_BATCH_PIECES:
                batch.append(job)
                piece_count = new_count
            else:
                self._jobs.append(job)
        return batch


def _translate_jobs(jobs: Sequence[_Job]) -> list[list[list[Sentence]]]:
    beam, max_retries = (1, 0) if jobs[0].is_greedy else (DEFAULT_BEAM, MAX_RETRIES)
    sources = [source for job in jobs for source in job.sources]
    translations = iter(translate_sources(jobs[0].model, sources, beam, max_retries=max_retries))
    return [list(islice(translations, len(job.sources))) for job in jobs]


def _split_into_chunks(sources: Sequence[EncodedSource]) -> Iterator[list[EncodedSource]]:
    chunk: list[EncodedSource] = []
    piece_count = 0
    for source in sources:
        if chunk and piece_count + len(source.tokens.ids) > MAX_BATCH_PIECES:
            yield chunk
            chunk, piece_count = [], 0
        chunk.append(source)
        piece_count += len(source.tokens.ids)
    if chunk:
        yield chunk


def _count_pieces(sources: Sequence[EncodedSource]) -> int:
    return sum(len(source.tokens.ids) for source in sources)


def _get_key(source: EncodedSource) -> tuple[object, ...]:
    """Sources with equal keys have the same translation."""
    return source.tokens.text, source.tokens.ids, source.continues, source.notes
