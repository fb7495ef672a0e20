"""The model card: sizes, settings, scores and the inherited licence; no corpus text or path."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from huggingface_hub import ModelCardData, RepoCard
from yaml import YAMLError

from s2s.config import ModelConfig, Score
from s2s.corpus.languages import get_language_code

CREDITS_HEADING = "## Data and licence"
INHERITANCE_NOTICE = (
    "This model is fine-tuned. It inherits the licence and these credits from its parent model."
)
INVALID_METADATA_NOTICE = "The licence is unknown: the original card's front matter is invalid."
LICENSE_KEYS = ("license", "license_name", "license_link")

_FRONT_MATTER = re.compile(r"\A\s*---\n.*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_CODE_BLOCK = re.compile(r"^```.*?^```\n*", re.DOTALL | re.MULTILINE)
# A section whose heading names data, a licence or credits, with its subsections.
_CREDITS_SECTION = re.compile(
    r"^(?P<level>#{2,6}) [^\n]*\b(?:data|licen[cs]|credit|attribution|acknowledg|copyright)[^\n]*\n"
    r"(?P<body>.*?)(?=^(?!(?P=level)#)#+ |\Z)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_TOKEN = re.compile(r"`[^`\n]+`|[^\s`|()\[\]<>\"]+")
_LOCAL_PATH = re.compile(
    r"(?:^|[\s`'=])(?:(?:~\w*|\.\.?)?/\w|[a-z]:[\\/]|\\\\|file:)"
    r"|\w\.(?:[tc]sv|txt|jsonl?|xlsx?|tmx|xlf|xliff|po|zip|gz|py)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Attribution:
    """The part of a model card that a derived model or a Space must repeat."""

    license_metadata: dict[str, Any]  # front matter entries, by LICENSE_KEYS
    credits: str  # Markdown


def build_model_card(
    config: ModelConfig,
    parameter_count: int,
    scores: Sequence[Score],
    recipe: str,
    parent_card: str | None = None,
) -> str:
    """For a fine-tuned model, `parent_card` is the text of the parent's README.md."""
    network, languages = config.network, (config.source_language, config.target_language)
    inherited = parse_attribution(parent_card or "")
    metadata = ModelCardData(
        language=[code for code in map(get_language_code, languages) if code],
        pipeline_tag="translation",
        tags=["s2s", "seq2seq"],
        **inherited.license_metadata,
    )
    sections = [
        f"---\n{metadata.to_yaml()}\n---",
        f"# {' to '.join(languages)}: the `{network.arch}` model of s2s",
        f"An encoder-decoder of {parameter_count:,} parameters. Load it with `s2s.load`.",
        f"## Recipe\n\n{recipe}",
    ]
    if inherited.license_metadata or inherited.credits:
        sections += [CREDITS_HEADING, INHERITANCE_NOTICE, inherited.credits]
    sections.append(f"## Scores\n\n{format_score_table(scores)}")
    return "\n\n".join(filter(None, sections)) + "\n"


def parse_attribution(card: str) -> Attribution:
    card = card.removeprefix("\ufeff").replace("\r\n", "\n")
    sections = _CREDITS_SECTION.finditer(_CODE_BLOCK.sub("", _FRONT_MATTER.sub("", card)))
    # Without the notice, so that it appears once after any number of fine-tuning runs.
    paragraphs = [section["body"].replace(INHERITANCE_NOTICE, "").strip() for section in sections]
    try:
        metadata = RepoCard(card).data.to_dict() if _FRONT_MATTER.match(card) else {}
    except (YAMLError, ValueError, TypeError):
        # Not an error: a typo in the parent's card must not fail a finished training run.
        metadata = {}
        paragraphs.append(INVALID_METADATA_NOTICE)
    return Attribution(
        license_metadata={key: metadata[key] for key in LICENSE_KEYS if key in metadata},
        credits=_redact_local_paths("\n\n".join(filter(None, paragraphs))),
    )


def _redact_local_paths(markdown: str) -> str:
    """Replace paths and file names. URLs are kept, since credits consist of them."""

    def redact_token(match: re.Match[str]) -> str:
        token = match[0]
        is_url = token.startswith(("http://", "https://"))
        return "(path removed)" if _LOCAL_PATH.search(token) and not is_url else token

    return _TOKEN.sub(redact_token, markdown)


def format_score_table(scores: Sequence[Score]) -> str:
    def format_cell(value: float | None, unit: str = "") -> str:
        return "" if value is None else f"{value:.1f}{unit}"

    header = "| Trained on | Test set | Sentences | BLEU | chrF | Alignment error |"
    rows = [
        f"| {score.trained_on} | {score.test_set} | {score.sentences:,} "
        f"| {format_cell(score.bleu)} | {format_cell(score.chrf)} "
        f"| {format_cell(score.alignment_error, '%')} |"
        for score in scores
    ]
    return "\n".join([header, "|---" * 6 + "|", *rows])
