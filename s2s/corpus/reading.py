"""The reader of sentence pairs, shared by training, scoring and `s2s pairs`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePath

from s2s.config import MAX_CHARACTERS
from s2s.corpus import limits
from s2s.corpus.columns import ColumnNames, parse_columns_option
from s2s.corpus.file_names import parse_parallel_name
from s2s.corpus.files import ArchiveReader, File
from s2s.corpus.formats import parse_tables
from s2s.corpus.formats.delimited import is_tab_separated
from s2s.corpus.formats.parallel import build_parallel_table, check_equal_line_counts
from s2s.corpus.headings import parse_heading
from s2s.corpus.languages import ENGLISH
from s2s.corpus.layout import Layout, infer_layout
from s2s.corpus.lines import decode_file
from s2s.corpus.pairs import Corpus, Pair
from s2s.corpus.tables import EMPTY, CorpusFormatError, SkippedRows, Table
from s2s.errors import S2SError


def read_corpus(paths: Sequence[Path], columns: str | None = None) -> Corpus:
    """Read files, directories and archives. `columns` is the value of `--columns`."""
    requested = None if columns is None else parse_columns_option(columns)
    corpus = Corpus()
    parallel_files: dict[PurePath, dict[str, File]] = defaultdict(dict)
    for file in ArchiveReader(corpus.skipped_files).iter_files(map(Path, paths)):
        name = parse_parallel_name(file.path)
        # Tatoeba's `fra.txt` is named like a parallel file, but contains both languages.
        if name and not (_is_txt(file) and _has_columns(file)):
            parallel_files[name.stem][name.heading] = file
        else:
            _add_file(corpus, file, requested)
    for files_by_heading in parallel_files.values():
        _add_parallel_files(corpus, files_by_heading, requested)
    if not corpus.pairs:
        message = f"found no sentence pairs in {', '.join(map(str, paths))}"
        raise S2SError(". ".join([message, *corpus.format_skip_messages()]))
    return corpus


def _is_txt(file: File) -> bool:
    return file.path.suffix.lower() == ".txt"


def _has_columns(file: File) -> bool:
    try:
        return is_tab_separated(decode_file(file))
    except CorpusFormatError:
        return False


def _add_file(corpus: Corpus, file: File, requested: ColumnNames | None) -> None:
    try:
        tables = parse_tables(file)
        layouts = _infer_layouts(file, tables, requested)
    except CorpusFormatError as error:
        if file.is_explicit:
            raise
        corpus.skipped_files.add_file(error.skip_reason, str(file.path))
        return
    for table in tables:
        if table.name in layouts:
            _add_rows(corpus, table, layouts[table.name])
        elif table.peek_sample():
            corpus.skipped_files.add_file("a sheet without a matching header", table.name)


def _infer_layouts(
    file: File, tables: Sequence[Table], requested: ColumnNames | None
) -> dict[str, Layout]:
    """The layout of each table that contains pairs, by name. Only a workbook has several."""
    layouts: dict[str, Layout] = {}
    errors: list[S2SError] = []
    for table in tables:
        try:
            layouts[table.name] = infer_layout(table, requested)
        except S2SError as error:
            errors.append(error)
    # If any sheet has a header, the sheets without one are notes.
    if with_header := {name: layout for name, layout in layouts.items() if layout.headings}:
        return with_header
    ambiguities = [error for error in errors if not isinstance(error, CorpusFormatError)]
    if ambiguities or not layouts:
        raise [*ambiguities, *errors, CorpusFormatError(f"{file.path}: no visible sheet")][0]
    return layouts


def _add_parallel_files(
    corpus: Corpus, files_by_heading: dict[str, File], requested: ColumnNames | None
) -> None:
    headings = sorted(files_by_heading, key=lambda name: parse_heading(name).language != ENGLISH)
    files = [files_by_heading[heading] for heading in headings]
    # The tutorial's archive has a directory of surnames: English.txt, French.txt and 16 others.
    if len(files) == 1 or (len(files) > 2 and _is_txt(files[0]) and not files[0].is_explicit):
        for file in files_by_heading.values():
            if not (_is_txt(file) or _has_columns(file)):
                raise S2SError(f"{file.path}: its parallel file in the other language is missing")
            _add_file(corpus, file, requested)
        return
    names, texts = [str(file.path) for file in files], [decode_file(file) for file in files]
    layout = infer_layout(build_parallel_table(" + ".join(names), headings, texts), requested)
    indices = (layout.source_index, layout.target_index)
    check_equal_line_counts([names[i] for i in indices], [texts[i] for i in indices])
    texts = [text if index in indices else "" for index, text in enumerate(texts)]
    _add_rows(corpus, build_parallel_table(" + ".join(names), headings, texts), layout)


def _add_rows(corpus: Corpus, table: Table, layout: Layout) -> None:
    if layout.languages and corpus.languages not in (None, layout.languages):
        raise S2SError(
            f"{table.name} is {' to '.join(layout.languages)}, but the files before it are "
            f"{' to '.join(corpus.languages or ())}; name one language pair with --columns"
        )
    corpus.languages = corpus.languages or layout.languages
    source_index, target_index = layout.source_index, layout.target_index
    extra_index = max(source_index, target_index) + 1
    rows = table.rows
    if layout.language_filter:
        rows = layout.language_filter.filter_rows(rows, layout.header_line)
    for line_number, cells in rows:
        if isinstance(cells, SkippedRows):
            corpus.skipped_rows.add_rows(cells.reason, table.name, line_number, cells.row_count)
            continue
        if line_number <= layout.header_line:
            if line_number == layout.header_line:
                continue
            reason = "above the header"
        elif len(cells) < extra_index:
            reason = "too few columns"
        elif not table.allows_extra_cells and "".join(cells[layout.column_count :]).strip():
            reason = "too many columns: a delimiter outside quotation marks?"
        else:
            source, target = cells[source_index].strip(), cells[target_index].strip()
            if not (source and target):
                reason = "no translation" if source else "no source sentence"
            elif len(source) > MAX_CHARACTERS or len(target) > MAX_CHARACTERS:
                reason = f"over {MAX_CHARACTERS:,} characters"
            elif cells == layout.headings:
                reason = "repeated header"
            else:
                # Equal to `Pair(source, target)`, without a Python-level call for each row.
                corpus.pairs.append(tuple.__new__(Pair, (source, target)))
                corpus.extras.append(cells[extra_index].strip() if len(cells) > extra_index else "")
                continue
        is_empty = not "".join(cells).strip()
        corpus.skipped_rows.add_rows(EMPTY if is_empty else reason, table.name, line_number)
    limits.check_pair_count(table.name, len(corpus.pairs))
