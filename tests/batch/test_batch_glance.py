import csv

import openpyxl
import pandas as pd
import pytest

import medlens
from medlens import batch

TEXTS = ["I have a headache, no fever", "thanks!", "I have had crushing chest pain for an hour"]
READERS = {
    "jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, dtype={"ticket": str}),
}


def glance(folder, name, note="=1+1", job=None):
    with (folder / "in.csv").open("w", newline="") as file:
        rows = [(f"00{number}", "open", note, text) for number, text in enumerate(TEXTS)]
        csv.writer(file).writerows([("ticket", "status", "remark", "text"), *rows])
    with batch.cores(1) as workers:
        job = job or batch.Glance()
        return batch.run(job, folder / "in.csv", folder / name, on_problem=print, workers=workers)


@pytest.mark.parametrize("ending", READERS)
def test_a_row_for_each_finding_and_alert_with_the_inputs_columns(tmp_path, ending):
    glance(tmp_path, f"out.{ending}")
    assert glance(tmp_path, f"out.{ending}").written == 3  # it replaces its own output
    frame = READERS[ending](tmp_path / f"out.{ending}")
    chats = [medlens.highlight_conversation(text) for text in TEXTS]
    assert frame["row"].value_counts().to_dict() == {
        "finding": sum(len(chat.findings) for chat in chats),
        "alert": sum(len(chat.alerts) for chat in chats),
        "nothing": 1,
    }
    (fever,) = frame[frame.concept == "fever"].itertuples()
    assert (fever.ticket, fever.input_status, fever.remark) == ("000", "open", "=1+1")
    assert (fever.status, fever.icd10, fever.summary) == ("absent", "R50.9", chats[0].summary)
    assert TEXTS[0][int(fever.start) : int(fever.end)] == "fever"
    assert frame[frame.row == "alert"].ticket.unique().tolist() == ["002"]


def test_a_workbook_that_someone_saved_is_not_replaced(tmp_path):
    glance(tmp_path, "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert not any(cell.data_type == "f" for row in book.active for cell in row)
    book.properties.lastModifiedBy = "a nurse"
    book.save(tmp_path / "out.xlsx")
    with pytest.raises(medlens.MedlensError, match="is not a batch's output"):
        glance(tmp_path, "out.xlsx")


def test_what_a_workbook_cannot_hold_is_refused(tmp_path):
    with pytest.raises(medlens.MedlensError, match="32,767 characters"):
        glance(tmp_path, "out.xlsx", note="x" * 40_000)
    assert not (tmp_path / "out.xlsx").exists()
    with pytest.raises(medlens.MedlensError, match=r"\.jsonl or \.parquet"):
        glance(tmp_path, "out.xlsx", job=batch.Highlight())
