"""A new run's tokenizer and configuration: trained on the corpus, or inherited through --from."""

from dataclasses import replace
from pathlib import Path

from s2s.config import ModelConfig, NetworkConfig
from s2s.corpus.languages import ENGLISH, FRENCH, get_language_code
from s2s.corpus.pairs import Pair
from s2s.errors import S2SError
from s2s.models.base import Network
from s2s.serialization import checkpoint
from s2s.text.subwords import SubwordTokenizer
from s2s.text.tokenizer import Tokenizer
from s2s.text.tutorial import MAX_LENGTH, TutorialTokenizer
from s2s.training.data.dataset import DatasetSplits, count_pairs
from s2s.training.data.preprocessing import MAX_PIECES
from s2s.training.growth import transfer_weights
from s2s.training.settings import Settings

_WORDS_PER_PIECE = 20  # a piece that occurs less often than this is barely learned
_MIN_VOCABULARY_SIZE = 600
_MAX_SAMPLE_PAIRS = 300_000


def create_model_config(
    settings: Settings, dataset: DatasetSplits
) -> tuple[ModelConfig, Tokenizer]:
    languages = dataset.languages or (ENGLISH, FRENCH)
    sample, other_pairs = _sample_pairs(dataset)
    tokenizer: Tokenizer
    if settings.recipe:
        tokenizer = TutorialTokenizer.from_corpus(sample)
    else:
        word_count = sum(pair.source.count(" ") + 1 for pair in sample)
        limit = _MIN_VOCABULARY_SIZE + word_count // _WORDS_PER_PIECE
        sizes = min(settings.source_vocabulary, limit), min(settings.target_vocabulary, limit)
        codes = get_language_code(languages[0]), get_language_code(languages[1])
        tokenizer = SubwordTokenizer.from_corpus(sample, *sizes, codes).extend_lexicon(other_pairs)
    network = NetworkConfig(
        arch=settings.arch,
        source_vocabulary_size=tokenizer.source_size,
        target_vocabulary_size=tokenizer.target_size,
        embedding_size=settings.embedding,
        hidden_size=settings.hidden,
        dropout=settings.dropout,
        encoder_layer_count=settings.encoder_layers,
        max_positions=MAX_LENGTH if settings.recipe else MAX_PIECES,
    )
    config = ModelConfig(
        network, "tutorial" if settings.recipe else "subwords", *languages, settings.guidance
    )
    return config, tokenizer


def load_pretrained_config(
    directory: Path, settings: Settings, dataset: DatasetSplits
) -> tuple[ModelConfig, Tokenizer]:
    config = checkpoint.read_config(directory)
    tokenizer = checkpoint.read_tokenizer(directory, config)
    if not isinstance(tokenizer, SubwordTokenizer):
        raise S2SError("A tutorial model cannot learn new words, so --from does not take one.")
    languages = config.source_language, config.target_language
    if dataset.languages not in (None, languages):
        raise S2SError(
            f"{directory.name} translates {' to '.join(languages)}, but the pairs are "
            f"{' to '.join(dataset.languages or ())}. Leave out --from, or set --columns."
        )
    if settings.grow:
        return create_model_config(settings, replace(dataset, languages=languages))
    network = replace(config.network, dropout=settings.dropout)
    config = replace(config, network=network, guidance=settings.guidance or config.guidance)
    sample, other_pairs = _sample_pairs(dataset)
    return config, tokenizer.adapt_to_corpus(sample).extend_lexicon(other_pairs)


def load_pretrained_weights(
    directory: Path, settings: Settings, network: Network, tokenizer: Tokenizer
) -> None:
    config = checkpoint.read_config(directory)
    weights = checkpoint.read_weights(directory, config)
    if not settings.grow:
        network.load_state_dict(weights)
        return
    parent_tokenizer = checkpoint.read_tokenizer(directory, config)
    assert isinstance(parent_tokenizer, SubwordTokenizer) and isinstance(
        tokenizer, SubwordTokenizer
    )
    transfer_weights(weights, parent_tokenizer, network, tokenizer)


def _sample_pairs(dataset: DatasetSplits) -> tuple[list[Pair], list[Pair]]:
    """Pairs to train the tokenizer on, evenly spaced by weight; and the other pairs."""
    if count_pairs(dataset.train) <= _MAX_SAMPLE_PAIRS:
        return [pair for group in dataset.train for pair in group.pairs], []
    weights = [group.weight + group.final_weight for group in dataset.train]
    total = sum(w * len(group.pairs) for w, group in zip(weights, dataset.train, strict=True))
    sample, other_pairs = [], []
    for weight, group in zip(weights, dataset.train, strict=True):
        rate = weight * _MAX_SAMPLE_PAIRS / total
        for index, pair in enumerate(group.pairs):
            if index * rate % 1 < rate:
                sample.append(pair)
            else:
                other_pairs.append(pair)
    return sample, other_pairs
