"""Pairs, and functions that serialize them, for the tests of the corpus reader."""

import contextlib
import csv
import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

import openpyxl

from s2s.corpus.reading import read_corpus

CLEAN_PAIRS = [
    ("It is summer.", "C'est l'été."),
    ("My mother is very tired.", "Ma mère est très fatiguée."),
    ('"Wait," he said.', "« Attends », a-t-il dit."),
    ("Yes, I know; thank you.", "Oui, je sais ; merci."),
    ("Where is the egg?", "Où est l'œuf ?"),
    ("None", "Aucun"),
    ("The soup is hot.", "La soupe est chaude."),
    ("It costs 3.50 euros.", "Ça coûte 3,50 euros."),
]
REVERSED_PAIRS = [(french, english) for english, french in CLEAN_PAIRS]
TWO_PAIRS = [("Good day", "Bonjour"), ("Thanks", "Merci")]


def format_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def format_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def build_workbook(**sheets):
    workbook, data = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(data)
    return data.getvalue()


def build_zip(members, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def build_tar(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def edit_zip(data, replacements):
    """Apply {old bytes: new bytes} to every member."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for old, new in replacements.items():
        assert any(old in content for content in members.values()), old
        members = {name: content.replace(old, new) for name, content in members.items()}
    return build_zip(members)


def read_files(contents, columns=None):
    """Write {name: content} to a temporary directory, and read those files."""
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        for name, content in contents.items():
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus([Path(name) for name in contents], columns)
