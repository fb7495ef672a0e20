"""The wheel."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from s2s.config import ARCHITECTURES
from s2s.serialization.checkpoint import list_shared_files

ROOT = Path(__file__).resolve().parents[1]


def list_files(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory) for path in files if path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def site(tiny_checkpoint, tmp_path_factory):
    """A wheel, unpacked as by pip, from a clone where the user has trained."""
    clone, site = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "s2s", clone / "s2s")
    for name in ("pyproject.toml", "requirements.txt", "LICENSE", "app.py"):
        shutil.copy(ROOT / name, clone)
    for name in (*ARCHITECTURES, "mine"):
        directory = shutil.copytree(tiny_checkpoint, clone / "checkpoints" / name)
        (directory / "training").mkdir(exist_ok=True)
        (directory / "examples.json").write_text('["Mine."]')
        (directory / "training/state.pt").write_text("Mine.")
        (directory / "attention.png").write_text("Mine.")
    (wheel,) = WheelBuilder(str(clone)).build(directory=str(clone / "dist"), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site


def test_wheel_contains_only_shared_files_of_bundled_models(site, tiny_checkpoint):
    assert list_files(site / "s2s/bundled/checkpoints") == {
        Path(name, path.name)
        for name in ARCHITECTURES
        for path in list_shared_files(tiny_checkpoint)
    }
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info"] == ["s2s"]


def test_installed_package_deploys_all_its_files_and_models(site, tmp_path):
    command = [sys.executable, "-m", "s2s", "deploy", "me/demo", "--dry-run", "space"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert list_files(tmp_path / "space/checkpoints") == list_files(
        site / "s2s/bundled/checkpoints"
    )
    visible = {path for path in list_files(ROOT / "s2s") if not path.name.startswith(".")}
    assert list_files(tmp_path / "space/s2s") == visible
