import json
import tempfile
from collections import Counter

import numpy as np
import pytest
from space_samples import SWEDISH, corpus, write_rows

from medlens import Document, Explainer, MedlensError
from medlens.cli import main
from medlens.papers.lay_words.space import Space
from medlens.training.space import train_space
from medlens.training.space_corpus import Shuffler


def train(folder, clinical=(), general=(), **settings):
    settings = {"dimensions": 16, "epochs": 1} | settings
    train_space([*corpus(0), *clinical], [*corpus(1), *general], folder, **settings)
    return Space(folder)


def listed(folder):
    return sorted(path.name for path in folder.iterdir())


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def command(tmp_path):
    notes, web = (
        write_rows(tmp_path / name, ({"text": each.text} for each in corpus(lay)))
        for lay, name in enumerate(["notes.jsonl", "web.jsonl"])
    )
    return f"train space --clinical {notes} --general {web} --out {tmp_path / 'space'}".split()


def test_it_learns_lay_words_in_a_language_with_no_glossary(tmp_path):
    train(tmp_path / "space", epochs=40)
    explainer = Explainer.load(tmp_path / "space")
    for clinical, lay, around in SWEDISH:
        page = explainer.page(f"{clinical.title()} {around}", language="sv")
        [term] = page.difficult().terms
        closest = max(
            explainer.page(clinical, language="sv").at(0).candidates, key=lambda c: c.rules
        )
        assert (term.text, closest.text) == (clinical.title(), lay)


def test_the_command_uses_the_papers_settings_and_leaves_only_the_space(command, tmp_path, capsys):
    assert main(command) == 0
    assert "clinical: 400 documents, 2,800 words, 24 vectors" in capsys.readouterr().out
    manifest = json.loads((tmp_path / "space/space.json").read_text())
    assert (manifest["format"], manifest["window"], manifest["min_count"]) == (1, 2, 10)
    vectors = np.load(tmp_path / "space/vectors.npy", allow_pickle=False)
    assert vectors.shape == (28, 300)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert listed(tmp_path) == ["notes.jsonl", "space", "web.jsonl"]
    assert (tmp_path / "space").stat().st_mode & 0o077 == 0


def test_the_seed_decides_the_space(tmp_path):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        train(tmp_path / name, seed=seed)
    assert stored(tmp_path / "first") == stored(tmp_path / "again")
    assert stored(tmp_path / "first")["vectors.npy"] != stored(tmp_path / "other")["vectors.npy"]


def test_a_word_that_few_documents_or_patients_hold_is_left_out(tmp_path):
    notes = [Document(f"{n} " + "Quillfeather " * 20) for n in range(4)]
    notes += [Document(f"{n} Marchbanks", patient="p1") for n in range(30)]
    notes += [Document("Seen by Thistlewood")] * 30
    notes += [Document(f"{n} Smith's Smith") for n in range(30)]
    notes += [Document(f"{n} enough enough seldom") for n in range(5)]
    words = set(train(tmp_path / "space", notes, names=["Jo Smith"]).words)
    assert words - set(train(tmp_path / "plain").words) == {"enough"}


def test_a_name_that_follows_a_title_is_left_out_however_many_notes_hold_it(tmp_path):
    notes = [Document(f"{n} Mrs. Ada Quill came. Quill rests. Dr. Luft left.") for n in range(20)]
    words = set(train(tmp_path / "space", notes).words)
    assert not {"ada", "quill"} & words
    assert {"came", "luft"} <= words  # the second is an everyday word too


def test_a_name_in_general_text_does_not_show_that_a_note_held_it(tmp_path):
    web = [Document(f"{n} Churchill") for n in range(20)]
    space = train(tmp_path / "space", [Document("Mr Churchill " * 50)], web)
    assert space.frequency(["churchill"]).clinical == 0 < space.frequency(["churchill"]).general
    assert space.words == sorted(space.words)


def test_no_text_is_on_disk_while_it_trains(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    files = []

    def general():
        yield from corpus(1)
        files.append([path for path in tmp_path.rglob("*") if path.is_file()])

    train_space(corpus(0), general(), tmp_path / "space", dimensions=4, epochs=1)
    assert files == [[]]


def test_each_epoch_mixes_all_sentences_of_both_corpora_anew(tmp_path):
    with Shuffler(tmp_path, seed=0) as shuffler:
        for word in ("clinical", "general"):
            shuffler.add(Document(f"Secret {word} {n}. Next {word}.") for n in range(100, 600))
        kept = [number for word, number in shuffler.numbers.items() if word != "secret"]
        first, second = list(shuffler.shuffled(kept)), list(shuffler.shuffled(kept))
    assert first != second
    assert sorted(first) == sorted(second)
    assert Counter(map(len, first)) == {2: 2000}
    assert 60 < sum("general" in sentence for sentence in first[:200]) < 140


def test_a_malformed_line_is_named_and_the_earlier_space_stays(command, tmp_path, capsys):
    main([*command, "--epochs", "1"])
    before = stored(tmp_path / "space")
    with (tmp_path / "web.jsonl").open("a") as file:
        file.write('{"text": "private\n')
    assert main(command) == 2
    error = capsys.readouterr().err
    assert "web.jsonl, line 401" in error
    assert "private" not in error
    assert stored(tmp_path / "space") == before


def test_too_little_text_is_refused_by_name(command, tmp_path, capsys):
    write_rows(tmp_path / "web.jsonl", [{"text": "one short page"}])
    assert main(command) == 2
    assert "web.jsonl: too little general text" in capsys.readouterr().err
    assert listed(tmp_path) == ["notes.jsonl", "web.jsonl"]


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["--epochs", "0"], "epochs must be 1 or more"),
        (["--seed", "-1"], "seed must be"),
        (["--general", "nowhere.txt"], "nowhere.txt"),
        (["--names", "nobody.txt"], "nobody.txt"),
    ],
)
def test_bad_options(command, capsys, extra, cause):
    assert main(command + extra) == 2
    assert cause in capsys.readouterr().err


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(MedlensError, match="holds files that are not a medlens space"):
        train(tmp_path)
    assert listed(tmp_path) == ["thesis.txt"]
