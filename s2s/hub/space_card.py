"""A Space's README.md: its configuration, and the licence and credits of its models."""

from collections import defaultdict

from huggingface_hub import SpaceCardData

from s2s.config import ModelConfig
from s2s.hub.space_requirements import PYTHON_VERSION, get_locked_version
from s2s.serialization.bundled import CHECKPOINT_DIRECTORY
from s2s.serialization.model_card import Attribution, parse_attribution


def build_space_card(repo_id: str, config: ModelConfig, model_cards: dict[str, str]) -> str:
    """`model_cards` maps model names to cards. The Space declares the first model's licence."""
    attributions = {name: parse_attribution(card) for name, card in model_cards.items()}
    metadata = SpaceCardData(
        title=repo_id.partition("/")[2],
        emoji="🔤",
        colorFrom="blue",
        colorTo="indigo",
        sdk="gradio",
        sdk_version=get_locked_version("gradio"),
        python_version=PYTHON_VERSION,
        app_file="app.py",
        short_description="A translation beside the heatmap of its attention",
        **next(iter(attributions.values())).license_metadata,
    )
    sections = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {config.source_language} to {config.target_language}, with attention",
        "Type a sentence to see its translation, and which source words the model attended to for "
        f"each word. Every model has its own card in `{CHECKPOINT_DIRECTORY}/`.",
        "`s2s deploy` generated this Space, and the next deploy overwrites changes to its files.",
        "## Licences and credits",
        "The code is under the [MIT licence](LICENSE), which does not cover the models.",
        *_format_attributions(attributions),
    ]
    return "\n\n".join(sections) + "\n"


def _format_attributions(attributions: dict[str, Attribution]) -> list[str]:
    """Return one section for each group of models that have the same licence and credits."""
    names_by_text = defaultdict(list)
    for name, attribution in attributions.items():
        license_id = attribution.license_metadata.get("license", "not specified")
        names_by_text[f"Licence: {license_id}.\n\n{attribution.credits}".strip()].append(
            f"`{name}`"
        )
    return [f"### {', '.join(names)}\n\n{text}" for text, names in names_by_text.items()]
