"""The peers' virtual environment and models, installed on first use."""

import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks.processes import ProcessRunner, log_step

PEER_DIRECTORY = (Path(__file__).parent / ".peers").resolve()
# JoeyNMT's own requirements pin old versions and add linters, so list what it imports.
_JOEYNMT_IMPORTS = (
    "numpy matplotlib plotly pyyaml sacrebleu subword-nmt tensorboard tqdm packaging "
    "importlib_metadata"
)


def install_peers(runner: ProcessRunner) -> Path:
    """Return the interpreter of an environment with CTranslate2 and JoeyNMT."""
    torch = f"torch=={version('torch').partition('+')[0]}"  # the release that s2s runs on
    requirements = [torch, "ctranslate2>=4.9.6", "transformers>=5.27", "sentencepiece>=0.2.3"]
    pip_arguments = [[*requirements, *_JOEYNMT_IMPORTS.split()], ["--no-deps", "joeynmt==2.3.0"]]
    directory = PEER_DIRECTORY / "environment"
    python = directory / "bin" / "python"
    # Written last, so that an interrupted or outdated installation is repeated.
    marker = directory / "installed.txt"
    if not marker.exists() or marker.read_text() != repr(pip_arguments):
        log_step(f"installing the peers in {directory}")
        runner.run_command([sys.executable, "-m", "venv", directory])
        for arguments in pip_arguments:
            runner.run_command([python, "-m", "pip", "install", *arguments])
        marker.write_text(repr(pip_arguments))
    return python


def convert_t5(runner: ProcessRunner, name: str) -> Path:
    """Return the directory of `name`, such as `t5-small`, in CTranslate2's int8 format."""
    directory = PEER_DIRECTORY / f"{name}-int8"
    if not directory.exists():
        converter = install_peers(runner).with_name("ct2-transformers-converter")
        log_step(f"downloading and converting {name}")
        partial_directory = directory.with_suffix(".partial")
        paths = ["--model", f"google-t5/{name}", "--output_dir", partial_directory]
        options = ["--quantization", "int8", "--copy_files", "spiece.model", "--force"]
        runner.run_command([converter, *paths, *options])
        partial_directory.rename(directory)
    return directory
