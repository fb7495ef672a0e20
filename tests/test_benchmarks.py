"""The benchmark's arithmetic and process handling. The peers are not installed for tests."""

import sys

import pytest

from benchmarks import training, translation
from benchmarks.__main__ import main
from benchmarks.dev_set import DevSet
from benchmarks.processes import ProcessRunner
from benchmarks.report import format_comparisons
from benchmarks.workers.common import WARMUP_SENTENCES, compute_throughput, time_translation
from s2s.corpus.pairs import Pair
from s2s.corpus.reading import read_corpus
from s2s.errors import S2SError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmark needs os.wait4")

PAIRS = [
    Pair("You are very late today.", "Tu es très en retard aujourd'hui."),
    Pair("The cat sleeps.", "Le chat dort."),
    Pair("You are very late today.", "Vous êtes très en retard aujourd'hui."),
]


def test_dev_set_has_distinct_sentences_with_their_own_references():
    dev = DevSet.from_pairs(PAIRS, 10)
    assert sorted(dev.sources) == ["The cat sleeps.", "You are very late today."]
    assert sorted(dev.pairs) == sorted(PAIRS)
    assert dev.compute_bleu([references[-1] for references in dev.references]) == pytest.approx(100)
    assert len(DevSet.from_pairs(PAIRS, 1).sources) == 1


@pytest.mark.parametrize(("is_bulk", "call_count"), [(False, 3), (True, 1)])
def test_each_sentence_is_translated_once_after_the_warmup(is_bulk, call_count):
    inputs = []

    def translate(sentences):
        inputs.extend(sentences)
        return [sentence.upper() for sentence in sentences]

    result = time_translation(translation.build_job(["a", "b", "c"], is_bulk), translate)
    assert inputs == [*WARMUP_SENTENCES, "a", "b", "c"]
    assert result["translations"] == ["A", "B", "C"]
    assert len(result["call_seconds"]) == call_count


def test_throughput_excludes_the_first_steps():
    steps = [(0, 1), (50, 1), *((100 + second, 200) for second in range(18))]
    assert compute_throughput(steps) == 200


def test_speedup_above_one_means_faster_than_the_peer():
    def compare(workload, peer_seconds, s2s_seconds):
        results = [
            {"call_seconds": seconds, "translations": ["a"] * 400}
            for seconds in (peer_seconds, s2s_seconds)
        ]
        return translation.compare_results(workload, *results)

    latency = compare(translation.WORKLOADS[0], [0.1, 0.1, 9], [0.01, 0.01, 9])
    throughput = compare(translation.WORKLOADS[1], [8], [1])
    title, _, _, _, *lines = format_comparisons("2 cores", [latency, throughput]).splitlines()
    assert title == "2 cores"
    assert [[cell.strip() for cell in line.split("|")[3:-1]] for line in lines] == [
        ["100 ms", "10.0 ms", "10.0x", "7x", "12x"],
        ["50.0 sentences/s", "400 sentences/s", "8.0x", "8x", "15x"],
    ]


def test_python_and_command_line_workers_translate_alike(tmp_path):
    job = translation.build_job([pair.source for pair in PAIRS[:2]], True) | {"model": "bahdanau"}
    python_result, cli_result = (
        ProcessRunner(tmp_path, 1).run_worker(sys.executable, module, job)
        for module in ("s2s_python", "s2s_cli")
    )
    assert len(set(python_result["translations"])) == 2
    assert cli_result["translations"] == python_result["translations"]


def test_trainers_get_no_dev_sentence(tmp_path):
    corpus = tmp_path / "corpus.tsv"
    corpus.write_text("the cat sleeps\tle chat dort\nA\u2028dog.\tUn chien.\n", "utf-8")
    training.write_parallel_files(tmp_path, [corpus], PAIRS, DevSet.from_pairs(PAIRS, 10))
    assert read_corpus([tmp_path / "train.en"]).pairs == [("A dog.", "Un chien.")]
    assert sorted(read_corpus([tmp_path / "dev.en"]).pairs) == sorted(PAIRS)


def test_subprocess_gets_its_thread_count_and_only_the_requested_precision(tmp_path, monkeypatch):
    monkeypatch.setenv("S2S_PRECISION", "fp32")
    script = "import os; print(os.environ['OMP_NUM_THREADS'], os.environ.get('S2S_PRECISION'))"
    for environment, expected in [({}, "3 None"), ({"S2S_PRECISION": "fp32"}, "3 fp32")]:
        ProcessRunner(tmp_path, 3).run_command([sys.executable, "-c", script], environment)
        assert (tmp_path / "log.txt").read_text().strip() == expected


def test_peak_memory_is_in_megabytes(tmp_path):
    assert (
        200
        < ProcessRunner(tmp_path, 1).run_command([sys.executable, "-c", "b'x' * 200_000_000"])
        < 20_000
    )


def test_failed_subprocess_prints_log_tail(tmp_path, capsys):
    with pytest.raises(S2SError, match="failed"):
        ProcessRunner(tmp_path, 1).run_command(
            [sys.executable, "-c", "raise SystemExit('disk full')"]
        )
    assert capsys.readouterr().err == "disk full\n"


def test_missing_data_is_refused_before_anything_runs(capsys):
    with pytest.raises(SystemExit):
        main(["--dev", "missing.tsv"])
    assert "needs --train" in capsys.readouterr().err
    assert main(["--dev", "missing.tsv", "--only", "translate"]) == 1
    assert capsys.readouterr().err == "benchmarks: missing.tsv: no such file or directory\n"
