"""The schemas of `tokenizer.json`."""

from collections import defaultdict
from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from s2s.text.lexicon import Lexicon
from s2s.text.preprocessor import Preprocessor
from s2s.text.typography import Typography
from s2s.text.values import ValueFormatter


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class SubwordSchema(Schema):
    source_language_code: str
    target_language_code: str
    max_source_length: PositiveInt
    length_ratio: PositiveFloat
    words_by_count: dict[PositiveInt, str]  # space-separated, which halves the file's size
    number_suffixes: list[str]
    final_punctuation: dict[str, str]
    target_names: list[str]
    spaced_punctuation: str
    quotes: str = Field(min_length=2, max_length=2)
    capitalizes: bool
    elisions: list[str]

    @classmethod
    def from_preprocessor(
        cls, preprocessor: Preprocessor, max_source_length: int, length_ratio: float
    ) -> "SubwordSchema":
        lexicon, typography = preprocessor.lexicon, preprocessor.typography
        return cls(
            source_language_code=preprocessor.formatter.source_code,
            target_language_code=preprocessor.formatter.target_code,
            max_source_length=max_source_length,
            length_ratio=length_ratio,
            words_by_count=group_by_count(lexicon.counts),
            number_suffixes=sorted(lexicon.number_suffixes),
            final_punctuation=dict(sorted(lexicon.final_punctuation.items())),
            target_names=sorted(preprocessor.target_names),
            spaced_punctuation=typography.spaced_punctuation,
            quotes=typography.quotes,
            capitalizes=typography.capitalizes,
            elisions=sorted(typography.elisions),
        )

    def build_preprocessor(self) -> Preprocessor:
        counts = {
            word: count for count, words in self.words_by_count.items() for word in words.split()
        }
        elisions = frozenset(self.elisions)
        return Preprocessor(
            Lexicon(counts, frozenset(self.number_suffixes), self.final_punctuation),
            Typography(self.spaced_punctuation, self.quotes, self.capitalizes, elisions),
            ValueFormatter(self.source_language_code, self.target_language_code),
            frozenset(self.target_names),
        )


class TutorialSchema(Schema):
    source: list[str]
    target: list[str]


def group_by_count(counts: Mapping[str, int]) -> dict[int, str]:
    groups = defaultdict(list)
    for word in sorted(counts):
        groups[counts[word]].append(word)
    return {count: " ".join(groups[count]) for count in sorted(groups)}
