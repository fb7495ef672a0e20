"""`./run`, with a stub interpreter that logs its arguments and installs nothing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DEFAULT_VERSION = (ROOT / ".python-version").read_text().strip()
STUB_PYTHON = """#!/bin/sh
case $* in
*_base_executable*) {is_supported} && echo "{path}" ;;
-c*) echo {version} ;;
"-m pip --version") [ -e "$(dirname "$0")/pip" ] && echo "pip 26 (python {version})" ;;
"-m venv"*)
    echo "venv {version}" >>"$CALL_LOG"
    mkdir -p "$3/bin" && cp "$0" "$3/bin/python" && touch "$3/bin/pip" ;;
*) echo "$*" >>"$CALL_LOG"; exit "$EXIT_CODE" ;;
esac
"""
CREATE_VENV = f"venv {DEFAULT_VERSION}"
INSTALL = "-m pip install --editable ."
SERVE = "./app.py"


@pytest.fixture
def clone(tmp_path):
    directory = tmp_path / "a clone"
    directory.mkdir()
    for name in ("run", "pyproject.toml", "requirements.txt", ".python-version"):
        shutil.copy(ROOT / name, directory)
    (tmp_path / "bin").mkdir()
    write_stub(tmp_path / f"bin/python{DEFAULT_VERSION}", DEFAULT_VERSION)
    write_stub(tmp_path / "bin/python3", "3.11")
    write_stub(tmp_path / "bin/python3.12", "3.12")
    (tmp_path / "bin/chromium").touch(0o755)
    return directory


def write_stub(path, version):
    is_supported = "false" if version == "3.11" else "true"
    path.write_text(STUB_PYTHON.format(path=path, version=version, is_supported=is_supported))
    path.chmod(0o755)


def run_script(clone, *arguments, exit_code=0, python=""):
    """Return the calls that the stub interpreter received."""
    call_log = clone.parent / "calls"
    call_log.write_text("")
    environment = os.environ | {
        "CALL_LOG": str(call_log),
        "EXIT_CODE": str(exit_code),
        "PYTHON": python,
        "PATH": f"{clone.parent / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    assert subprocess.run([clone / "run", *arguments], env=environment).returncode == exit_code
    return call_log.read_text().replace(str(clone), ".").splitlines()


def test_install_repeats_only_when_requirements_change(clone):
    assert run_script(clone, "app", "--port", "8") == [CREATE_VENV, INSTALL, f"{SERVE} --port 8"]
    assert run_script(clone, "app") == [SERVE]
    (clone / "requirements.txt").write_text("changed")
    assert run_script(clone, "app") == [INSTALL, SERVE]


def test_test_command_installs_dev_group_which_also_serves_app(clone):
    assert run_script(clone, "test")[-2:] == [f"{INSTALL} --group dev", "-m pytest"]
    assert run_script(clone, "app") == [SERVE]
    assert run_script(clone, "test") == ["-m pytest"]


def test_failed_first_install_recreates_venv(clone):
    assert run_script(clone, "app", exit_code=1) == [CREATE_VENV, INSTALL]
    assert run_script(clone, "app") == [CREATE_VENV, INSTALL, SERVE]


def test_failed_update_is_retried_in_the_same_venv(clone):
    run_script(clone, "app")
    (clone / "requirements.txt").write_text("changed")
    assert run_script(clone, "app", exit_code=1) == [INSTALL]
    assert run_script(clone, "app") == [INSTALL, SERVE]


@pytest.mark.parametrize("fault", ["no pip", "no interpreter", "Python 3.11", "Python 3.12"])
def test_broken_or_mismatched_venv_is_recreated(clone, fault):
    run_script(clone, "app")
    if fault.startswith("Python"):
        write_stub(clone / ".venv/bin/python", fault.split()[1])
    else:
        (clone / ".venv/bin" / ("pip" if fault == "no pip" else "python")).unlink()
    assert run_script(clone, "app") == [CREATE_VENV, INSTALL, SERVE]


def test_python_variable_selects_interpreter(clone):
    assert run_script(clone, "app", python="python3.12") == ["venv 3.12", INSTALL, SERVE]


def test_unsupported_python_fails_and_keeps_venv(clone, capfd):
    run_script(clone, "app")
    assert run_script(clone, "app", python="python3", exit_code=1) == []
    assert "found no Python 3.12 or newer" in capfd.readouterr().err
    assert run_script(clone, "app") == [SERVE]
