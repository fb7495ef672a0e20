"""Limits on the size of a corpus, which is held in memory."""

from s2s.errors import S2SError

MAX_BYTES = 500_000_000  # of all files, decompressed
MAX_PAIRS = 5_000_000  # a pair takes about 200 bytes in addition to its text
MAX_COLUMNS = 256
MAX_ARCHIVE_DEPTH = 4


def check_pair_count(name: str, pair_count: int) -> None:
    if pair_count > MAX_PAIRS:
        raise S2SError(
            f"{name}: the corpus exceeds the limit of {MAX_PAIRS:,} pairs; use a part of it"
        )


def check_column_count(name: str, column_count: int) -> None:
    if column_count > MAX_COLUMNS:
        raise S2SError(
            f"{name}: {column_count:,} columns or keys exceed the limit of {MAX_COLUMNS}; "
            "keep only those with sentences"
        )
