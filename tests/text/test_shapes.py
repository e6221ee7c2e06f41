import json
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import pyarrow as pa

import medlens
from medlens.batch.parquet import arrow_fields
from medlens.cli import main
from medlens.text.shapes import About, from_dict, to_dict
from medlens.web.replies import model_of


class Dose(NamedTuple):
    amount: Annotated[float, About("In milligrams", minimum=0)]
    status: medlens.Status | None = None
    times: tuple[str, ...] = ()


@dataclass(frozen=True)
class Chart:
    doses: tuple[Dose, ...]
    first: Dose | None
    private: bytes = field(default=b"", repr=False)


def test_a_new_type_needs_no_more_code_for_json_openapi_or_parquet():
    dose = Dose(2.5, medlens.Status.ABSENT, ("noon",))
    plain = to_dict(Chart((dose,), None))
    assert plain == {
        "doses": [{"amount": 2.5, "status": "absent", "times": ["noon"]}],
        "first": None,
    }
    assert type(plain["doses"][0]["status"]) is str
    assert from_dict(Dose, plain["doses"][0]) == dose
    assert model_of(Chart).model_validate(plain).model_dump(mode="json") == plain
    amount = model_of(Dose).model_json_schema()["properties"]["amount"]
    assert (amount["description"], amount["minimum"]) == ("In milligrams", 0)
    assert pa.array([plain], pa.struct(arrow_fields(Chart))).to_pylist() == [plain]


def test_to_dict_is_what_the_command_prints(capsys):
    text = "denies dyspnea, has a headache"
    for job in ("highlight", "explain"):
        main([job, "--text", text, "--format", "json"])
        assert json.loads(capsys.readouterr().out) == getattr(medlens, job)(text).to_dict()


def test_a_conversation_s_messages_carry_their_roles():
    chat = medlens.highlight_conversation([{"role": "patient", "text": "a cough"}]).to_dict()
    (message,) = chat["messages"]
    assert (message["role"], message["spans"][0]["text"]) == ("patient", "cough")
    assert "roles" not in chat
