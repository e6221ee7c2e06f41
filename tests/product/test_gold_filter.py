import json
import runpy
from pathlib import Path

Gold = runpy.run_path(str(Path(__file__).parents[2] / "recipes/gold.py"))["Gold"]
LONG = "The rash began on my left wrist last Tuesday evening."


def test_only_a_near_copy_of_a_gold_line_is_dropped(tmp_path):
    rows = [
        {"text": "Sats were 97% on RA today"},
        {"messages": [{"text": "no fever"}, {"text": f"Hello there. {LONG} It itches at night."}]},
    ]
    (tmp_path / "some.jsonl").write_text("\n".join(map(json.dumps, rows)))
    gold = Gold(tmp_path)
    assert gold.is_near("sats were 95% on [RA] today.")
    assert gold.is_near("Any rash?", f"I am 40. {LONG.replace('left', 'right')} Thanks!")
    assert not gold.is_near("no fever")
    assert not gold.is_near("The rash on my wrist is new, and began on Tuesday.")
