"""What a file's name says about its format, and which files are parallel."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from s2s.corpus.headings import Label, parse_heading

COMPRESSION_SUFFIXES = {".gz", ".tgz", ".bz2", ".xz"}
ARCHIVE_SUFFIXES = {".zip", ".tar"}
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm"}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
LOCALIZATION_SUFFIXES = {".tmx", ".xlf", ".xliff", ".po"}
_SUPPORTED_SUFFIXES = {".tsv", ".tab", ".txt", ".csv"}.union(
    COMPRESSION_SUFFIXES, ARCHIVE_SUFFIXES, WORKBOOK_SUFFIXES, JSON_SUFFIXES, LOCALIZATION_SUFFIXES
)
_SYSTEM_FILE = re.compile(r"(^|[/\\])(\.[^./\\]|~\$|__MACOSX)")
_DOCUMENTATION = re.compile(r"_about|readme|licen[cs]e|copying|dataset_info", re.I)


class ParallelName(NamedTuple):
    stem: PurePath  # the same for all files of one parallel corpus
    heading: str  # the language or role of this file


def is_system_file(path: PurePath) -> bool:
    return bool(_SYSTEM_FILE.search(str(path)))


def is_corpus_file(path: PurePath) -> bool:
    is_supported = path.suffix.lower() in _SUPPORTED_SUFFIXES or parse_parallel_name(path)
    return bool(is_supported) and not _DOCUMENTATION.match(path.name)


def parse_parallel_name(path: PurePath) -> ParallelName | None:
    """Parse `a.en`, `a.en.gz`, `a.src`, `a_en.txt` and `english.txt`."""
    if path.suffix.lower() in COMPRESSION_SUFFIXES:
        path = path.with_suffix("")
    match = re.fullmatch(r"(.*)\.(?!txt$)([\w-]+)|(.*?)([a-z]+)\.txt", path.name, re.I)
    if not match or parse_heading(heading := match[2] or match[4]) == Label():
        return None
    return ParallelName(path.parent / f"{match[1] or match[3] or ''}*", heading)


def add_parallel_files(paths: Iterable[Path]) -> list[Path]:
    """Deduplicate `paths`, and add `a.fr` for a single `a.en`: some options take only one path."""
    unique_paths = list({path.resolve(): path for path in paths}.values())
    stems = [name.stem for name in map(parse_parallel_name, unique_paths) if name]
    for path in list(unique_paths):
        name = parse_parallel_name(path)
        if name and stems.count(name.stem) == 1 and ".txt" not in path.name and path.is_file():
            for sibling in sorted(path.parent.iterdir()):
                sibling_name = parse_parallel_name(sibling)
                if sibling != path and sibling_name and sibling_name.stem == name.stem:
                    unique_paths.append(sibling)
    return unique_paths
