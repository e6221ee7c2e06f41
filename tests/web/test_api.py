import io
import json
import shutil
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from PIL import Image
from web_samples import NOTE, pdf_of

import medlens
from medlens.highlighting.manifest import SHIPPED
from medlens.render.fhir import bundle
from medlens.render.json import as_dict, dumps
from medlens.review import Workspace
from medlens.web import replies

MESSAGE = "😀😀 no fever but a bad headache 🤕 for 3 days"
CHAT = [
    {"role": "patient", "text": MESSAGE},
    {"role": "doctor", "text": "🩺 Any cough?"},
    {"role": "patient", "text": "no"},
]


def as_json(result):
    return json.loads(dumps(as_dict(result)))


@pytest.fixture
def post(server):
    def send(path, status=200, **fields):
        response = requests.post(f"{server.url}/v1/{path}", json=fields)
        assert response.status_code == status, response.text
        return response.json()

    return send


@pytest.fixture
def upload(server):
    def send(job, content, name="", **query):
        url = f"{server.url}/v1/{job}/file"
        return requests.post(url, content, params=query, headers={"X-File-Name": name})

    return send


@pytest.mark.parametrize("repeats", [0, 1, 400], ids=["empty", "short", "long"])
def test_replies_are_the_library_s_results(post, repeats):
    message, note = MESSAGE * repeats, NOTE * repeats
    assert post("highlight", text=message) == as_json(medlens.highlight(message))
    assert post("explain", text=note) == as_json(medlens.explain(note))


def test_options_reach_the_library(post):
    eager = medlens.highlight(MESSAGE, threshold=0)
    assert post("highlight", text=MESSAGE, threshold=0) == as_json(eager)
    for options in ({"level": "hardest"}, {"language": "fi"}):
        assert post("explain", text=NOTE, **options) == as_json(medlens.explain(NOTE, **options))


def test_many_texts_come_back_in_order(post):
    texts = [MESSAGE, "", NOTE]
    for job in ("highlight", "explain"):
        assert post(f"{job}/many", texts=texts)["results"] == [post(job, text=t) for t in texts]


def test_requests_that_share_a_batch_get_their_own_replies(post):
    asked = [(f"cough for {days} days", days % 3 / 3) for days in range(120)]
    with ThreadPoolExecutor(16) as pool:
        got = list(pool.map(lambda a: post("highlight", text=a[0], threshold=a[1]), asked))
    assert got == [as_json(medlens.highlight(text, threshold=least)) for text, least in asked]


def test_look_up_counts_in_either_unit(post):
    text = "😀😀😀😀 dyspnea"
    term = medlens.look_up(text, 5).to_dict()
    assert post("look-up", text=text, offset=5)["term"] == term
    assert post("look-up", text=text, offset=8, offsets="utf16")["term"] is None
    wide = post("look-up", text=text, offset=15, offsets="utf16")["term"]
    assert wide == term | {"start": 9, "end": 16}
    assert "outside the text" in post("look-up", 400, text=text, offset=99)["error"]


def test_candidates_are_the_library_s(post):
    word = post("candidates", text="😀 dyspnea", offset=3, offsets="utf16")["word"]
    expected = medlens.Explainer().candidates("😀 dyspnea", 2).candidates
    assert (word["start"], word["text"]) == (3, "dyspnea")
    assert [each["text"] for each in word["candidates"]] == [each.text for each in expected]
    assert post("candidates", text="a b", offset=1) == {"word": None}


def test_every_utf16_offset_of_a_conversation_slices_its_own_message(post):
    def units(words, message):
        encoded = CHAT[message]["text"].encode("utf-16-le")
        return encoded[2 * words["start"] : 2 * words["end"]].decode("utf-16-le")

    reply = post("conversation", messages=CHAT, offsets="utf16", view=True)
    replies.Conversation.model_validate(reply, strict=False)
    spans = reply["messages"][0]["spans"]
    cues = [span["cue"] for span in spans if span["cue"]]
    assert cues
    assert all(units(words, 0) == words["text"] for words in spans + cues)
    assert "fever" in [units(mark, 0) for mark in reply["view"]["messages"][0]["marks"]]
    places = [place for f in reply["findings"] for place in f["mentions"] + f["details"]]
    assert {place["message"] for place in places} >= {0, 1}
    assert all(units(place, place["message"]) == place["text"] for place in places)


@pytest.mark.parametrize("offsets", ["codepoints", "utf16"])
def test_a_conversation_is_the_same_with_its_earlier_spans(post, offsets):
    whole = post("conversation", messages=CHAT, offsets=offsets)
    for known in range(1, len(CHAT) + 1):
        earlier = post("conversation", messages=CHAT[:known], offsets=offsets)["messages"]
        names = ("role", "text", "spans", "asked")
        messages = [{name: each[name] for name in names} for each in earlier]
        assert post("conversation", messages=messages + CHAT[known:], offsets=offsets) == whole


def test_spans_that_are_sent_back_change_nothing(post):
    message = {"role": "patient", "text": "a bad headache"}
    stale = message | {"spans": post("highlight", text=MESSAGE)["spans"]}
    assert post("conversation", messages=[stale]) == post("conversation", messages=[message])


def test_a_glance_takes_a_text_or_many(post, upload):
    one, chat = post("conversation", text=MESSAGE), post("conversation", messages=CHAT)
    assert one == as_json(medlens.highlight_conversation(MESSAGE))
    assert post("conversation/many", texts=[MESSAGE], conversations=[CHAT])["results"] == [
        one,
        chat,
    ]
    (from_file,) = upload("conversation", MESSAGE.encode(), ".txt").json()["results"]
    assert from_file["summary"] == one["summary"]
    assert "either" in post("conversation", 422, text="a", messages=[])["error"]


def test_half_an_emoji_is_text_too(post):
    text = "\ud83d dyspnea and no fever"
    for job in ("highlight", "explain"):
        assert post(job, text=text, view=True, offsets="utf16")["text"] == text


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("highlight", b"secret", 400, "not JSON"),
        ("highlight", b"\xff\xfesecret\x00", 400, "not JSON"),
        ("highlight", b"[" * 5000, 400, "not JSON"),
        ("highlight", b'"secret"', 422, "should be an object"),
        ("highlight", b"{}", 422, "text: Field required"),
        ("highlight", b'{"text": ["secret"]}', 422, "text: Input should be a valid string"),
        ("highlight", b'{"text": "a", "secret": 1}', 422, "has a field that is not in"),
        ("highlight", b'{"text": "secret", "threshold": NaN}', 422, "threshold"),
        ("highlight", b'{"text": ["%s"]}' % (b"secret" * 9000), 422, "text"),
        ("explain", b'{"text": "a", "language": "secret"}', 422, "use one of en"),
        ("explain", b'{"text": "a", "level": "secret"}', 422, "level"),
        ("explain", b'{"text": "%s"}' % (b"secret" * 900_000), 413, "5,000,000 characters"),
        ("conversation", b'{"messages": [{"role": "secret", "text": ""}]}', 422, "messages.0.role"),
        ("explain/file?level=secret", b"secret", 422, "level"),
        ("explain/file", b"%PDF-1.7 secret", 400, "PDF"),
        ("explain/file", b"", 400, "empty"),
        ("secret", b"", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_the_cause_and_echo_nothing(server, path, body, status, cause):
    response = requests.post(f"{server.url}/v1/{path}", body, headers={"X-File-Name": "secret.txt"})
    assert response.status_code == status
    assert cause in response.json()["error"]
    assert "secret" not in response.text + server.log


def test_a_pdf_is_explained_without_its_name(upload):
    response = upload("explain", pdf_of(NOTE), "Jane Roe.PDF", view="true")
    (result,) = replies.ExplainedFile.model_validate(response.json(), strict=False).results
    assert "dyspnea" in [term.text for term in result.terms]
    assert "Roe" not in response.text


def test_a_file_may_hold_conversations_and_bad_rows(upload):
    lines = [json.dumps({"text": MESSAGE}), "{broken", json.dumps({"messages": CHAT})]
    reply = upload("highlight", "\n".join(lines).encode(), ".jsonl").json()
    replies.HighlightedFile.model_validate(reply, strict=False)
    assert reply["results"][0]["spans"] == as_json(medlens.highlight(MESSAGE))["spans"]
    assert len(reply["results"][1]["messages"]) == len(CHAT)
    assert len(reply["problems"]) == 1


def test_a_table_s_column_can_be_named(upload):
    reply = upload("explain", b"a,b\nedema,dyspnea\n", ".csv", column="b").json()
    assert [result["text"] for result in reply["results"]] == ["dyspnea"]


def test_short_requests_are_answered_during_a_long_one(post):
    with ThreadPoolExecutor() as pool:
        long = pool.submit(post, "highlight", text=MESSAGE * 20_000)
        answered = 0
        while not long.done():
            answered += bool(post("highlight", text=MESSAGE))
    assert long.result()["spans"]
    assert answered > 50


def test_metrics_add_up_over_workers_and_hold_no_path_that_was_sent(serve):
    server = serve("--workers", 2)
    for _ in range(20):
        requests.post(f"{server.url}/v1/highlight", json={"text": MESSAGE}).raise_for_status()
    requests.post(f"{server.url}/v1/explain", json={"text": NOTE * 400}).raise_for_status()
    requests.get(f"{server.url}/secret")
    assert requests.get(f"{server.url}/healthz").json()["status"] == "ok"
    metrics = requests.get(f"{server.url}/metrics").text
    assert 'medlens_request_seconds_count{route="/v1/highlight",status="200"} 20.0' in metrics
    assert "secret" not in metrics
    server.stop()
    assert not list(server.temporary.iterdir())


def test_a_clinic_s_glossary_serves_short_and_long_requests(serve, tmp_path):
    (tmp_path / "ours.csv").write_text("term,wording\ndyspnea,air hunger\n")
    server = serve("--glossary", tmp_path / "ours.csv")
    for text in ("dyspnea", "dyspnea. " * 2000):
        reply = requests.post(f"{server.url}/v1/explain", json={"text": text}).json()
        assert reply["terms"][0]["suggestions"][0]["text"] == "air hunger"


def test_a_workspace_s_new_model_is_used_at_once_and_public_closes_its_review(serve, tmp_path):
    workspace = Workspace(tmp_path / "workspace", create=True)
    server = serve("--workspace", workspace.folder, "--public")
    for path in ("review", "review/"):
        assert requests.get(f"{server.url}/{path}").status_code == 404
    for threshold in (None, 0, 1):
        if threshold is not None:
            manifest = shutil.copytree(SHIPPED, tmp_path / "model") / "model.json"
            fields = json.loads(manifest.read_text()) | {"threshold": threshold}
            manifest.write_text(json.dumps(fields))
            shutil.rmtree(workspace.model, ignore_errors=True)
            manifest.parent.rename(workspace.model)
        for text in (MESSAGE, MESSAGE * 200):
            reply = requests.post(f"{server.url}/v1/highlight", json={"text": text}).json()
            assert reply == as_json(medlens.highlight(text, threshold=threshold))


def test_results_and_prescriptions_follow_a_language_hint(post):
    reply = post("explain", text="Hb 108 (117-155). Furesis 20 mg 1+1+0", language_hint="fi")
    assert reply["readings"][0]["position"] == "below"
    assert reply["directions"][0]["plain"] == "Furesis 20 mg: ota 1 aamulla ja 1 päivällä."


def test_a_conversation_as_fhir(post):
    expected = bundle(medlens.highlight_conversation(CHAT))
    assert post("conversation/fhir", messages=CHAT, view=True, offsets="utf16") == expected
    assert "Condition" in [entry["resource"]["resourceType"] for entry in expected["entry"]]
    post("conversation/fhir", 422)


def test_turns_splits_a_transcript_and_leaves_other_text_whole(post):
    turns = [{"role": "doctor", "text": "Any fever?"}, {"role": "patient", "text": "no"}]
    assert post("turns", text="Doctor: Any fever?\nPatient: no") == {"messages": turns}
    form = "Allergies: none\nMedicines: ramipril"
    assert post("turns", text=form) == {"messages": [{"role": "patient", "text": form}]}


def test_pages_are_drawn_and_a_missing_one_is_refused_with_its_code(upload):
    pdf = pdf_of(NOTE, NOTE, NOTE)
    pictures = upload("pages", pdf, first=1, count=2, width=306).json()["pictures"]
    assert [Image.open(io.BytesIO(b64decode(each))).width for each in pictures] == [306, 306]
    assert upload("pages", pdf, first=3).json()["code"] == "unsupported"
    assert upload("pages", pdf, count=11).status_code == 422
