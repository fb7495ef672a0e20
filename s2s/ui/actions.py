"""The page's requests. Pydantic validates each one against its annotations."""

import asyncio
import base64
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from s2s.config import DEFAULT_BEAM, MAX_CHARACTERS
from s2s.decoding import validation
from s2s.decoding.edits import apply_edits
from s2s.decoding.steering import search_alternatives
from s2s.decoding.validation import MAX_PIECES
from s2s.errors import S2SError
from s2s.results import Alternative, Edit, Sentence
from s2s.serialization.checkpoint import Model
from s2s.ui.registry import ModelRegistry, RegistryEntry
from s2s.ui.report import build_report
from s2s.ui.scheduler import Scheduler
from s2s.ui.serializers import Json, serialize_model, serialize_result, serialize_sentence

MAX_EDITS = 100
MAX_CANDIDATES = 5

Index = Annotated[int, Field(ge=0, lt=2**31)]
Indices = Annotated[list[Index], Field(max_length=MAX_PIECES)]
Name = Annotated[str, Field(max_length=300)]
Labels = Annotated[
    tuple[Annotated[str, Field(max_length=MAX_CHARACTERS)], ...],
    Field(min_length=1, max_length=MAX_PIECES),
]
Weight = Annotated[float, Field(ge=0, le=1.001)]


class RequestContext(NamedTuple):
    registry: ModelRegistry
    scheduler: Scheduler
    include_private: bool  # whether the response may contain sentences of the user's corpus


class ModelChangedError(S2SError):
    pass


class ModelUnavailableError(S2SError):
    pass


class Action(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    async def run(self, context: RequestContext) -> Json:
        raise NotImplementedError


class ListModels(Action):
    async def run(self, context: RequestContext) -> Json:
        directories = await asyncio.to_thread(context.registry.list_directories)
        return {"names": list(directories)}


class ModelAction(Action):
    model: Name

    def get_entry(self, context: RequestContext) -> RegistryEntry:
        try:
            return context.registry.get_entry(self.model)
        except S2SError as error:
            raise ModelUnavailableError(*error.args) from error


class GetModel(ModelAction):
    async def run(self, context: RequestContext) -> Json:
        _, model_json = await asyncio.to_thread(self.load_model, context)
        return model_json

    def load_model(self, context: RequestContext) -> tuple[Model, Json]:
        entry = self.get_entry(context)
        return entry.model, serialize_model(entry, context.include_private)


class TranslateText(GetModel):
    text: str

    async def run(self, context: RequestContext) -> Json:
        model, model_json = await asyncio.to_thread(self.load_model, context)
        result_json = await context.scheduler.translate_text(
            model, self.text, lambda result: serialize_result(result, self.text)
        )
        return {"model": model_json, **result_json}


class GetReport(ModelAction):
    async def run(self, context: RequestContext) -> Json:
        return await context.scheduler.run_plot(lambda: build_report(context.registry, self.model))


class SentenceAction(ModelAction):
    """A request about one sentence. It carries all of its inputs, so the server is stateless."""

    version: Name
    source_text: str
    continues: bool

    async def run(self, context: RequestContext) -> Json:
        def run_with_model() -> Json:
            entry = self.get_entry(context)
            if entry.version != self.version:
                raise ModelChangedError(f"the model {self.model} has changed; translate again")
            return self.compute_response(entry.model)

        return await context.scheduler.run_interactive(run_with_model)

    def compute_response(self, model: Model) -> Json:
        raise NotImplementedError


class ApplyEdits(SentenceAction):
    edits: list[Annotated[Edit, Field(discriminator="kind")]] = Field(max_length=MAX_EDITS)

    def compute_response(self, model: Model) -> Json:
        return serialize_sentence(self.decode_sentence(model))

    def decode_sentence(self, model: Model, n_best: int = 1) -> Sentence:
        source = validation.encode_source(model, self.source_text, self.continues)
        return apply_edits(model, source, self.edits, n_best)


class ListCandidates(ApplyEdits):
    def compute_response(self, model: Model) -> Json:
        candidates = self.decode_sentence(model, 2 * DEFAULT_BEAM).candidates
        return {"candidates": [vars(candidate) for candidate in candidates[:MAX_CANDIDATES]]}


class ListAlternatives(SentenceAction):
    prefix_ids: Indices
    blocked: Indices
    current: Alternative

    def compute_response(self, model: Model) -> Json:
        source = validation.encode_source(model, self.source_text, self.continues)
        validation.check_target_ids(model, source, self.prefix_ids)
        validation.check_blocked(model, source, self.blocked)
        options = search_alternatives(model, source, self.prefix_ids, self.blocked, self.current)
        return {"alternatives": [vars(option) for option in options]}


class ExportHeatmap(Action):
    """Encodes the grid on screen. It uses no model, so the file matches even after retraining."""

    file_format: Literal["png", "svg", "csv"]
    source_language: Name
    target_language: Name
    columns: Labels
    rows: Labels
    weights: list[list[Weight]]
    blocked_columns: Indices

    @model_validator(mode="after")
    def check_shape(self) -> Self:
        if [len(row) for row in self.weights] != [len(self.columns)] * len(self.rows):
            raise ValueError("weights must have shape [rows, columns]")
        if any(sum(row) > 1.05 for row in self.weights):
            raise ValueError("each row of weights must sum to at most 1")
        if any(index >= len(self.columns) for index in self.blocked_columns):
            raise ValueError("blocked_columns must be indices of columns")
        return self

    async def run(self, context: RequestContext) -> Json:
        scheduler = context.scheduler
        run = scheduler.run_interactive if self.file_format == "csv" else scheduler.run_plot
        # The file is part of the response, so nothing accumulates on disk.
        return {"base64": base64.b64encode(await run(self.encode_file)).decode()}

    def encode_file(self) -> bytes:
        from s2s.plots import Grid, draw_heatmap  # importing matplotlib would slow startup

        weights = np.array(self.weights, dtype=np.float32)
        grid = Grid(self.columns, self.rows, weights, tuple(self.blocked_columns))
        if self.file_format == "csv":
            return grid.to_csv()
        return draw_heatmap([grid], self.file_format, self.source_language, self.target_language)


ACTIONS: dict[str, type[Action]] = {
    "list_models": ListModels,
    "get_model": GetModel,
    "translate_text": TranslateText,
    "apply_edits": ApplyEdits,
    "list_candidates": ListCandidates,
    "list_alternatives": ListAlternatives,
    "export_heatmap": ExportHeatmap,
    "get_report": GetReport,
}
