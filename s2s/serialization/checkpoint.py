"""A model directory: writing one, and reading one strictly. Nothing in it is ever executed."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from pydantic import TypeAdapter

from s2s.acceleration import hardware
from s2s.acceleration.inference import optimize_network, skip_initialization
from s2s.config import FORMAT_VERSION, HistoryPoint, ModelConfig, NetworkConfig, Score
from s2s.errors import S2SError
from s2s.models import NETWORKS, build_network
from s2s.models.base import Network
from s2s.serialization.files import check_present, encode_json, wrap_read_errors
from s2s.serialization.migrations.config import migrate_config
from s2s.serialization.migrations.tokenizer import migrate_tokenizer_files
from s2s.serialization.migrations.weights import migrate_tensor_name
from s2s.text import subwords, tutorial
from s2s.text.tokenizer import Tokenizer

CONFIG, WEIGHTS, CARD = "config.json", "model.safetensors", "README.md"
SCORES, HISTORY, SNAPSHOTS = "scores.json", "history.json", "snapshots.json"
EXAMPLES = "examples.json"  # the user's own sentences, so it is never uploaded
SHARED_FILES = (CONFIG, WEIGHTS, *subwords.FILES, SCORES, HISTORY, SNAPSHOTS, CARD)

Weights = dict[str, torch.Tensor]

_TOKENIZERS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "subwords": (subwords.SubwordTokenizer, subwords.FILES),
    "tutorial": (tutorial.TutorialTokenizer, tutorial.FILES),
}


@dataclass(frozen=True, eq=False)
class Model:
    """A network ready to translate. It holds no request state, so threads can share it."""

    network: Network = field(repr=False)
    tokenizer: Tokenizer = field(repr=False)
    config: ModelConfig
    directory: Path
    name: str
    scores: list[Score] = field(default_factory=list, repr=False)
    history: list[HistoryPoint] = field(default_factory=list, repr=False)
    examples: list[str] = field(default_factory=list, repr=False)
    warnings: tuple[str, ...] = ()  # each names an optional file that could not be read

    @property
    def has_attention(self) -> bool:
        return self.network.has_attention

    @property
    def parameter_count(self) -> int:
        return sum(parameter.numel() for parameter in self.network.parameters())


def load_checkpoint(
    directory: Path,
    optimize: bool = False,
    device: str | torch.device = "cpu",
    name: str | None = None,
) -> Model:
    device = hardware.select_device(device)
    config = read_config(directory)
    tokenizer = read_tokenizer(directory, config)
    weights = read_weights(directory, config)
    with wrap_read_errors(directory / WEIGHTS, f"does not fit {CONFIG}"):
        network = build_inference_network(config.network, weights, optimize, device)
    warnings = []

    def read_optional[Entry](file_name: str, entry_type: type[Entry]) -> list[Entry]:
        try:
            return _read_list(directory / file_name, entry_type)
        except (S2SError, OSError) as error:
            warnings.append(str(error).replace(str(directory / file_name), file_name))
            return []

    scores, history = read_optional(SCORES, Score), read_optional(HISTORY, HistoryPoint)
    examples, name = read_optional(EXAMPLES, str), name or directory.name
    return Model(
        network, tokenizer, config, directory, name, scores, history, examples, tuple(warnings)
    )


def build_inference_network(
    config: NetworkConfig, weights: Weights, optimize: bool, device: torch.device
) -> Network:
    with skip_initialization():
        network = build_network(config)
    network.load_state_dict(weights)
    network.to(device).eval()
    if optimize:
        optimize_network(network)
    return network


def export_fp16_weights(network: Network) -> Weights:
    """The weights as a checkpoint stores them: fp16 copies, on the CPU."""
    return {
        name: tensor.to("cpu", torch.float16 if tensor.is_floating_point() else None, copy=True)
        for name, tensor in network.state_dict().items()
    }


def encode_config(config: ModelConfig) -> bytes:
    return encode_json({"format_version": FORMAT_VERSION, **asdict(config)})


def encode_weights(weights: Weights, tokenizer_files: dict[str, bytes]) -> bytes:
    """With checksums that tie the weights to their tokenizer."""
    header = {
        "format_version": FORMAT_VERSION,
        "tokenizer": _compute_checksum(tokenizer_files.values()),
        "weights": _compute_weights_checksum(weights),
    }
    # One metadata key, because safetensors writes several in a random order.
    return safetensors.torch.save(weights, {"checksums": json.dumps(header)})


def list_shared_files(directory: Path) -> list[Path]:
    return [directory / name for name in SHARED_FILES if (directory / name).is_file()]


def export_model_files(model: Model) -> dict[str, bytes]:
    """The files that may be uploaded, by name, in the current format.

    A format 1 tokenizer.json can hold private strings, which serializing it again removes.
    """
    files = {path.name: path.read_bytes() for path in list_shared_files(model.directory)}
    tokenizer_files = model.tokenizer.to_files()
    weights = encode_weights(read_weights(model.directory, model.config), tokenizer_files)
    return files | tokenizer_files | {CONFIG: encode_config(model.config), WEIGHTS: weights}


def read_config(directory: Path) -> ModelConfig:
    version = _read_format_version(directory)
    with wrap_read_errors(directory / CONFIG) as path:
        saved = json.loads(path.read_bytes())
        config = TypeAdapter(ModelConfig).validate_python(
            migrate_config(saved) if version == 1 else saved
        )
    if config.network.arch not in NETWORKS:
        raise S2SError(f"{path} names an unknown architecture, {config.network.arch!r}.")
    return config


def _read_format_version(directory: Path) -> int:
    with wrap_read_errors(directory / CONFIG) as path:
        version = json.loads(path.read_bytes())["format_version"]
        if version > FORMAT_VERSION:
            raise S2SError(
                f"{directory} has checkpoint format {version}, and this s2s reads up to "
                f"{FORMAT_VERSION}. Update s2s."
            )
        return version


def read_tokenizer_files(directory: Path, config: ModelConfig) -> dict[str, bytes]:
    paths = [directory / name for name in _TOKENIZERS[config.tokenizer][1]]
    for path in paths:
        check_present(path)
    return {path.name: path.read_bytes() for path in paths}


def read_tokenizer(directory: Path, config: ModelConfig) -> Tokenizer:
    files = read_tokenizer_files(directory, config)
    with wrap_read_errors(directory / list(files)[-1], "or its subword files are damaged"):
        if _read_format_version(directory) == 1:
            languages = config.source_language, config.target_language
            files = migrate_tokenizer_files(files, config.tokenizer, *languages)
        return _TOKENIZERS[config.tokenizer][0].from_files(files)


def read_weights(directory: Path, config: ModelConfig) -> Weights:
    with wrap_read_errors(directory / WEIGHTS) as path, safetensors.safe_open(path, "pt") as file:
        header = json.loads(file.metadata()["checksums"])
        weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["weights"] != _compute_weights_checksum(weights):
            raise ValueError("its checksum is wrong")
        tokenizer_files = read_tokenizer_files(directory, config)
        if header["tokenizer"] != _compute_checksum(tokenizer_files.values()):
            raise S2SError(f"{path} was trained with another tokenizer than the one beside it.")
        # The weights have their own version: a resumed format 1 run replaces only this file.
        if "format_version" not in header:
            return {migrate_tensor_name(n, config.network.arch): w for n, w in weights.items()}
        return weights


def read_scores(directory: Path) -> list[Score]:
    return _read_list(directory / SCORES, Score)


def _read_list[Entry](path: Path, entry_type: type[Entry]) -> list[Entry]:
    if not path.exists():
        return []
    with wrap_read_errors(path):
        return TypeAdapter(list[entry_type]).validate_json(path.read_bytes())  # type: ignore[valid-type]


def _compute_checksum(buffers: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for buffer in buffers:
        digest.update(buffer)
    return digest.hexdigest()


def _compute_weights_checksum(weights: Weights) -> str:
    return _compute_checksum(weights[name].contiguous().numpy() for name in sorted(weights))
