"""Sentence pairs, and counts of the rows and files that the reader skipped."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_REPORTED_LOCATIONS = 5


class Pair(NamedTuple):
    source: str
    target: str


@dataclass
class SkipCounter:
    """The number of skipped items and their first locations, by reason."""

    counts: Counter[str] = field(default_factory=Counter)
    locations: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add_file(self, reason: str, name: str) -> None:
        self.counts[reason] += 1
        if self.counts[reason] <= MAX_REPORTED_LOCATIONS:
            self.locations[reason].append(name)

    def add_rows(self, reason: str, name: str, first_line: int, row_count: int = 1) -> None:
        reported_count = min(row_count, MAX_REPORTED_LOCATIONS - self.counts[reason])
        self.counts[reason] += row_count
        for offset in range(reported_count):
            self.locations[reason].append(f"{name}:{first_line + offset}")

    def format_lines(self, noun: str) -> list[str]:
        lines = []
        for reason, count in self.counts.items():
            locations = self.locations[reason]
            suffix = f" and {count - len(locations):,} more" if count > len(locations) else ""
            lines.append(
                f"Skipped {format_count(count, noun)} ({reason}): {', '.join(locations)}{suffix}"
            )
        return lines


@dataclass
class Corpus:
    pairs: list[Pair] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)  # each pair's next column, or ""
    languages: tuple[str, str] | None = None  # English names, if the input states them
    skipped_rows: SkipCounter = field(default_factory=SkipCounter)
    skipped_files: SkipCounter = field(default_factory=SkipCounter)

    def format_skip_messages(self) -> list[str]:
        return self.skipped_rows.format_lines("row") + self.skipped_files.format_lines("file")

    def format_report(self) -> str:
        direction = f", {' to '.join(self.languages)}" if self.languages else ""
        summary = f"Kept {format_count(len(self.pairs), 'pair')}{direction}"
        return "\n".join([summary, *self.format_skip_messages()])


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
