"""One file per architecture, in plain PyTorch, behind the interface in `base`.

Shapes: B batch, S source, T target, E embedding, H hidden, V vocabulary, K beam.
"""

from s2s.config import NetworkConfig
from s2s.errors import S2SError
from s2s.models.bahdanau import Bahdanau
from s2s.models.base import Network
from s2s.models.context import Context
from s2s.models.default import Default
from s2s.models.location import Location
from s2s.models.lstm import Lstm
from s2s.models.plain import Plain

NETWORKS: dict[str, type[Network]] = {
    "default": Default,
    "plain": Plain,
    "location": Location,
    "lstm": Lstm,
    "context": Context,
    "bahdanau": Bahdanau,
}


def get_network_class(arch: str) -> type[Network]:
    if arch not in NETWORKS:
        raise S2SError(f"Unknown architecture {arch!r}; choose from {', '.join(NETWORKS)}.")
    return NETWORKS[arch]


def build_network(config: NetworkConfig) -> Network:
    return get_network_class(config.arch)(config)
