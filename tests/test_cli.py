import json
import shutil
import subprocess
import sys

import pytest
import toy

import s2s
from s2s.cli import main

S2S_COMMAND = [sys.executable, "-m", "s2s"]


def get_imported_modules(code):
    listing = f"import sys\ntry:\n {code}\nexcept SystemExit: pass\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())


def test_help_imports_no_library():
    assert not get_imported_modules("from s2s.cli import main; main(['--help'])") & {
        "torch",
        "numpy",
        "gradio",
        "huggingface_hub",
    }


def test_translate_imports_no_unneeded_module():
    forbidden_modules = {
        "gradio",
        "matplotlib",
        "sacrebleu",
        "huggingface_hub",
        "s2s.training",
        "sympy",
        "torch._dynamo",
    }
    assert (
        not get_imported_modules("from s2s.cli import main; main(['translate', 'Hi.'])")
        & forbidden_modules
    )


def test_json_output_matches_evaluate(default_model, capfd):
    assert main(["translate", "--json", "It rains. Come in."]) == 0
    assert (
        json.loads(capfd.readouterr().out)
        == s2s.evaluate(default_model, "It rains. Come in.").to_dict()
    )


def test_output_lines_match_input_lines_and_errors_give_line_numbers(default_model):
    lines = [
        b"\xef\xbb\xbfThank you.",
        b"",
        b"a" * 20000,
        b"caf\xe9",
        "Go.\u2028Now.".encode(),
        b"Good night.",
    ]
    process = subprocess.run(
        [*S2S_COMMAND, "translate"], input=b"\r\n".join(lines), capture_output=True
    )
    first, middle, last = s2s.translate(default_model, ["Thank you.", "Go. Now.", "Good night."])
    assert process.stdout.decode().split("\n") == [first, "", "", "", middle, last, ""]
    assert process.returncode == 1
    assert b"line 3 is over the limit" in process.stderr
    assert b"line 4 is not UTF-8" in process.stderr


def test_output_is_flushed_before_end_of_input(default_model):
    with subprocess.Popen(
        [*S2S_COMMAND, "translate"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(b"Thank you.\n")
        process.stdin.flush()
        assert (
            process.stdout.readline().decode().strip()
            == s2s.evaluate(default_model, "Thank you.").text
        )
    assert process.returncode == 0


def test_damaged_optional_file_prints_warning(tiny_checkpoint, tmp_path, capfd):
    directory = shutil.copytree(tiny_checkpoint, tmp_path / "mine")
    (directory / "scores.json").write_text("{")
    assert main(["translate", "I see a red cat.", "--model", str(directory)]) == 0
    output = capfd.readouterr()
    assert output.out.strip()
    assert "s2s: warning: mine: scores.json" in output.err


def test_score_and_align(tiny_checkpoint, tmp_path, capfd):
    pairs = toy.write(tmp_path / "pairs.tsv", toy.pairs()[:20])
    assert main(["score", str(pairs), "--model", str(tiny_checkpoint)]) == 0
    assert float(capfd.readouterr().out.split()[1]) > 90
    pairs.write_text(
        "She bought a red car .\tElle acheta une voiture rouge .\t1-1 2-2 3-3 5-4 4-5 6-6\n"
    )
    assert main(["align", str(pairs)]) == 0
    out, err = capfd.readouterr()
    assert out == "0-0 1-1 2-2 4-3 3-4 5-5\n"
    assert "AER 0.00%" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["translate", "a" * 5001], "limit"),
        (["translate", "Hi.", "--device", "tpu"], "--device"),
        (["score", "no-such.tsv"], "no-such.tsv"),
        (["train", "--resume", "--out", "no-such"], "no run to resume"),
        (["train", "--device", "tpu"], "--device"),
        (["train", "--device", "cuda:99"], "no CUDA device"),
        (["train", "--from", "default", "--hidden", "8"], "--hidden cannot go with --from"),
    ],
)
def test_invalid_input_prints_one_error_line(arguments, cause, capfd):
    assert main(arguments) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
