"""Format 1 → 2: tensor names."""

_MODULE_NAMES = {
    "rightward": "forward_gru",
    "leftward": "backward_gru",
    "word_value": "input_projection",
    "key": "key_projection",
    "offer": "lexical_projection",
    "start": "state_projection",
    "reader": "query_gru",
    "ask": "query_projection",
    "writer": "decoder_gru",
    "narrow": "feature_projection",
}
_GRU_SUFFIXES = {"from_input": "ih", "from_state": "hh"}
_ARCHITECTURES_WITH_GRU_CELL = ("location", "bahdanau")


def migrate_tensor_name(name: str, arch: str) -> str:
    *modules, parameter = (_MODULE_NAMES.get(part, part) for part in name.split("."))
    if modules[-1] in _GRU_SUFFIXES:
        parameter += f"_{_GRU_SUFFIXES[modules.pop()]}"
        if not (modules == ["decoder"] and arch in _ARCHITECTURES_WITH_GRU_CELL):
            parameter += "_l0"
    return ".".join([*modules, parameter])
