"""The reports of agreement and of learning, as lines for a terminal."""

from collections.abc import Iterable, Iterator
from typing import Any

Report = dict[str, Any]

_MEASURES = {
    "pr_auc": "PR-AUC",
    "f1": "F1",
    "absent": "denials shown as denied",
    "first": "chosen wording comes first",
}
_LEFT_OUT = {
    "disputed": "terms left out as disputed",
    "unapproved": "wordings that wait for a lead's approval",
    "inherited": "wordings live since before the upgrade, for a lead to look at",
    "unsettled": "documents left out for a disagreement",
}


def agreement_lines(report: Report) -> Iterator[str]:
    highlights, words = report["highlights"], report["lay_words"]
    yield f"Highlights. Documents finished by two or more: {highlights['documents']}"
    for measure, alpha in highlights["alpha"].items():
        yield f"  Krippendorff's alpha, {measure}: {_coefficient(alpha)}"
    if highlights["assisted"]:
        share = "{assisted} of {reviews}".format(**highlights)
        yield f"  {share} reviews began from the model's spans, which raises alpha."
    yield from row_lines(highlights["disagreements"])
    for each in highlights["inconsistent"]:
        ways = (f"{way['count']} × {way['category'] or 'no highlight'}" for way in each["ways"])
        yield f"  Labelled in different ways: “{each['phrase']}”: {', '.join(ways)}"

    yield ""
    yield f"Lay words. Documents finished by two or more: {words['documents']}"
    for pair in words["pairs"]:
        yield f"  Cohen's kappa, {' and '.join(pair['raters'])}: {_coefficient(pair['kappa'])}"
    if len(words["pairs"]) > 1:
        yield f"  Cohen's kappa, mean of the pairs: {words['kappa']:.3f}"
    yield f"  {'Class':<24}{'Count':>7}{'Share':>8}{'Paper':>8}"
    for row in words["classes"]:
        share = "-" if row["share"] is None else f"{row['share']:.1%}"
        yield "  {class} {meaning:<22}{count:>7}{0:>8}{paper:>8.1%}".format(share, **row)
    yield from row_lines([*words["inherited"], *words["disagreements"]])


def _coefficient(found: Report | None) -> str:
    if found is None:
        return "too few answers"
    return "{value:.3f} (95% interval {low:.3f} to {high:.3f}; {units:,} words)".format(**found)


def _state(row: Report) -> str:
    notes = [row["standing"]]
    if row.get("withheld"):
        notes.append(f"withheld, since {row['withheld']}")
    elif row.get("approved"):
        notes.append("live" if row["live"] else "live after the next learn")
    if row.get("challenged"):
        notes.append("a later answer differs")
    return ", ".join(notes)


def row_lines(rows: Iterable[Report]) -> Iterator[str]:
    """Disagreements and wordings, with the names and numbers that `settle` takes."""
    for each in rows:
        about = f": «{each.get('term')}»"
        if each["context"]:
            about = ", document {}: {}«{}»{}".format(each["document"], *each["context"])
        about += f" (as {each['sense']})" if each.get("sense") else ""
        yield f"  {each['name']} {_state(each)}{about}"
        for rival in each.get("rivals", ()):
            yield f"    {rival['reviewer']} took it as {rival['sense'] or 'something else'}"
        for number, option in enumerate(each["options"], 1):
            notes = [*option["reviewers"], *(it for it in ("typed", "chosen") if option.get(it))]
            yield f"    {number}. {option['text']}" + (f" ({', '.join(notes)})" if notes else "")


def learning_lines(report: Report) -> Iterator[str]:
    for name in ("highlighter", "glossary", "ranker"):
        part = report[name]
        outcome = "put in place" if part["put_in_place"] else f"not put in place: {part['why']}"
        yield f"{name.title()}: {outcome}"
        if part.get("wordings"):
            yield f"  wordings that patients now see: {part['wordings']:,}"
        if "before" in part:
            yield "  documents: {learned_from:,} to learn from, {held_out:,} held out".format(
                **part
            )
            for measure, before in part["before"].items():
                after = part["after"][measure]
                yield f"  {_MEASURES[measure]}: {before:.3f} before, {after:.3f} after"
        elif part["put_in_place"]:
            yield "  not measured: no held-out document has an answer yet"
        yield from (f"  {what}: {part[key]:,}" for key, what in _LEFT_OUT.items() if part.get(key))
        for each in part.get("withheld_terms", ()):
            yield "  not applied: “{term}” as “{wording}”, since {why}".format(**each)
    if report["unfinished"]:
        yield f"Reviews that are not finished, and so were not used: {report['unfinished']:,}"
