"""What a run learns, on every architecture, device and precision."""

import json

import pytest
import toy
from devices import DEVICES

import s2s
from s2s.cli import main
from s2s.config import ARCHITECTURES


def run_training(corpus, directory, *flags, **settings):
    paths = ["--data", str(corpus), "--out", str(directory)]
    return main(["train", *paths, *toy.flags(**settings), *flags])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_toy_task_is_learned_and_the_model_loads_on_the_cpu(arch, device, toy_corpus, tmp_path):
    assert run_training(toy_corpus, tmp_path / "m", arch=arch, steps=300, device=device) == 0
    model = s2s.load(tmp_path / "m")
    assert model.scores[0].bleu > 70
    assert model.history[-1].loss < model.history[0].loss / 4
    assert (tmp_path / "m" / "attention.png").exists() == model.has_attention


def test_guided_attention_finds_the_swap(tiny_checkpoint):
    (sentence,) = s2s.evaluate(s2s.load(tiny_checkpoint), "She has a red boat.").sentences
    assert sentence.text == "Elle a un bateau rouge."
    assert sentence.attention.argmax(axis=1)[3:5].tolist() == [4, 3]


def test_a_run_ends_with_plots_samples_and_the_command_to_serve_it(
    toy_corpus, tmp_path, capfd, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name in ("run-1", "run-2"):
        assert main(["train", "--data", str(toy_corpus), *toy.flags(minutes=0.02)]) == 0
        out, err = capfd.readouterr()
        assert f"app --model checkpoints/{name}" in out
        assert all(text in out for text in ("dev BLEU", "--from default", "\n< "))
        assert "tokens/s" in err
    directory = tmp_path / "checkpoints" / "run-2"
    assert (directory / "loss.png").stat().st_size > 1000
    shared_text = "".join(
        (directory / name).read_text() for name in ("README.md", "scores.json", "config.json")
    )
    assert not any(
        text in shared_text for text in ("toy", str(tmp_path), *s2s.load(directory).examples)
    )


def test_the_other_direction_names_its_languages(toy_corpus, tmp_path):
    assert (
        run_training(
            toy_corpus,
            tmp_path / "m",
            "--columns",
            "2,1",
            "--languages",
            "French",
            "English",
            steps=150,
        )
        == 0
    )
    model = s2s.load(tmp_path / "m")
    assert (model.config.source_language, model.config.target_language) == ("French", "English")
    assert s2s.evaluate(model, "Elle a un chat noir ici !").text == "She has a black cat here!"
    assert all(" un " in example for example in model.examples)


def test_two_pairs_are_enough_to_run(tmp_path):
    assert (
        run_training(toy.write(tmp_path / "two.tsv", toy.pairs()[:2]), tmp_path / "m", epochs=2)
        == 0
    )
    assert len(s2s.evaluate(s2s.load(tmp_path / "m"), "Is this new to you?").sentences) == 1


def test_fine_tuning_learns_a_new_word(tiny_checkpoint, tmp_path, capfd):
    rows = [(e.replace("cat", "owl"), f.replace("chat", "hibou")) for e, f in toy.pairs()]
    data = toy.write(tmp_path / "owls.tsv", rows)
    arguments = ["--from", str(tiny_checkpoint), "--data", str(data), "--out", str(tmp_path / "m")]
    assert main(["train", *arguments, "--steps", "150", "--learning-rate", "0.02"]) == 0
    out = capfd.readouterr().out
    assert "before fine-tuning" in out
    assert "after fine-tuning" in out
    assert (
        s2s.evaluate(s2s.load(tmp_path / "m"), "She has a red owl.").text
        == "Elle a un hibou rouge."
    )


def test_the_tutorial_recipe_keeps_the_tutorials_pairs_and_words(shared, tmp_path, capfd):
    data, out = str(shared / "eng-fra.txt.zip"), str(tmp_path / "m")
    assert (
        main(["train", "--recipe", "tutorial", "--data", data, "--out", out, "--steps", "10"]) == 0
    )
    assert "10,974 pairs, with 2,966 / 4,566 words" in capfd.readouterr().out


def test_a_tutorial_model_gives_notes_where_the_tutorial_crashes(tmp_path):
    rows = [(e.replace("She has", "She is"), f) for e, f in toy.pairs()]
    data, out = str(toy.write(tmp_path / "pairs.tsv", rows)), str(tmp_path / "m")
    assert (
        main(["train", "--recipe", "tutorial", "--data", data, "--out", out, "--steps", "150"]) == 0
    )
    model = s2s.load(out)
    assert (model.config.network.arch, model.config.network.max_positions) == ("location", 10)
    assert s2s.evaluate(model, "She is a red cat.").text.startswith("elle a un ")
    assert "zebra" in s2s.evaluate(model, "She is a zebra.").sentences[0].notes[0]
    for text in ("she is a red cat " * 6, "a1b2c3d4e5f6g7h8i9j0k1l2", "42", "!" * 40, "猫 cat"):
        assert all(len(s.source.ids) <= 10 for s in s2s.evaluate(model, text).sentences)
    assert "in parts" in s2s.evaluate(model, "she is a red cat " * 6).sentences[0].notes[0]


def test_a_run_records_attention_densely_at_its_start(tiny_checkpoint):
    snapshots = json.loads((tiny_checkpoint / "snapshots.json").read_text())
    steps = [snapshot["step"] for snapshot in snapshots]
    assert (steps[0], steps[-1]) == (0, 150)
    assert 15 <= len(steps) <= 20
    assert steps[len(steps) // 2] < 150 / 4
    final = snapshots[-1]["sentences"][0]
    assert len(final["attention"]) == len(final["target_words"])
    assert sum(final["attention"][0]) == pytest.approx(1, abs=0.01)


def test_weights_select_the_file_and_every_dev_set_is_scored(tmp_path, capfd):
    rows = toy.pairs()
    renamed = [(english, french.replace("chat", "matou")) for english, french in rows]
    parts = {"a": rows[20:], "b": renamed[20:], "dev-1": renamed[:10], "dev-2": renamed[10:20]}
    a, b, *dev = (str(toy.write(tmp_path / f"{name}.tsv", part)) for name, part in parts.items())
    arguments = ["train", "--data", a, b, "--dev", *dev, "--out", str(tmp_path / "m")]
    assert main([*arguments, "--weights", "1"]) == 1
    assert "one number for each of the 2 paths" in capfd.readouterr().err
    assert main([*arguments, "--weights", "0", "1.5", *toy.flags(steps=150)]) == 0
    model = s2s.load(tmp_path / "m")
    assert s2s.evaluate(model, "She has a red cat.").text == "Elle a un matou rouge."
    assert [score.sentences for score in model.scores] == [10, 10]


def test_a_dev_set_in_other_languages_is_refused(tmp_path, capfd):
    data = toy.write(tmp_path / "data.tsv", [("English", "French"), *toy.pairs()])
    dev = toy.write(tmp_path / "dev.tsv", [("English", "German"), ("A dog.", "Ein Hund.")])
    assert run_training(data, tmp_path / "m", "--dev", str(dev)) == 1
    assert "dev.tsv is English to German" in capfd.readouterr().err


def test_growing_starts_from_the_parents_translations(tiny_checkpoint, tmp_path, capfd):
    rows = [(e.replace("cat", "owl"), f.replace("chat", "hibou")) for e, f in toy.pairs()]
    data = toy.write(tmp_path / "pairs.tsv", toy.pairs() + rows)
    arguments = ["train", "--from", str(tiny_checkpoint), "--data", str(data), "--steps", "1"]
    arguments += ["--out", str(tmp_path / "m"), "--encoder-layers", "3", "--learning-rate", "1e-8"]
    assert main(arguments) == 1
    assert "Add --grow" in capfd.readouterr().err
    assert main([*arguments, "--grow"]) == 0
    parent, grown = s2s.load(tiny_checkpoint), s2s.load(tmp_path / "m")
    assert len(grown.network.encoder) == 3
    assert len(grown.tokenizer.target.encode(" hibou")) == 1
    before, after = (s2s.evaluate(m, "She has a red boat.").sentences[0] for m in (parent, grown))
    assert after.text == before.text
    assert after.attention == pytest.approx(before.attention, abs=1e-3)
