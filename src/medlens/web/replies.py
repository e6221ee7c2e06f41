"""The replies, as the OpenAPI description gives them. A result's part is built from its type."""

from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field, create_model

from medlens.papers.lay_words.candidates import Shortlist
from medlens.text import findings, results
from medlens.text.document import Role
from medlens.text.shapes import REQUIRED, fields_of, is_enum, is_result_type

Result = TypeVar("Result")


class Shape(BaseModel, extra="forbid", strict=True):
    pass


class Part(Shape, json_schema_serialization_defaults_required=True):
    """A request may leave out a field that has a default. A reply always has it."""


class Reply(Shape):
    offsets: Literal["utf16"] | None = Field(None, description="Absent for code points")
    view: dict[str, Any] | None = Field(None, description="For <medlens-text>, on request")


class Analysis(Reply):
    document: dict[str, Any] | None = Field(None, description="What a file said about the text")


@cache
def model_of(kind: Any, base: type[Shape] = Part) -> Any:
    fields: dict[str, Any] = {}
    for field in fields_of(kind):
        hint: Any = model_of(field.kind) if is_result_type(field.kind) else field.kind
        hint = list[hint] if field.many else hint
        description, minimum, maximum = field.about
        fields[field.name] = (
            hint | None if field.optional else hint,
            Field(
                field.default if base is Part and field.default is not REQUIRED else ...,
                description=description,
                ge=minimum,
                le=maximum,
                strict=False if is_enum(field.kind) else None,  # JSON holds an enum as its value
            ),
        )
    return create_model(kind.__name__, __base__=base, **fields)


if TYPE_CHECKING:  # a type checker cannot follow a class that is made at run time
    Span = Any
    Term = Any
    Word = Any
    Highlights = Any
    Explanation = Any
    Conversation = Any
else:
    Span, Term, Word = map(model_of, (results.Span, results.Term, Shortlist))
    Highlights = model_of(results.Highlights, Analysis)
    Explanation = model_of(results.Explanation, Analysis)
    Conversation = model_of(findings.Conversation, Analysis)


class Problem(Shape):
    error: str
    code: str | None = Field(
        None, description="The kind of cause, where a text or file is at fault"
    )


class LookUp(Reply):
    term: Term | None


class Candidates(Reply):
    word: Word | None


class Many(Shape, Generic[Result]):
    results: list[Result]


class _File(Shape):
    problems: list[str] = Field(description="The parts of the file that could not be read")
    problem_codes: list[str] = Field(description="The kind of each of those problems")


class HighlightedFile(_File, Many[Highlights | Conversation]):
    pass


class Said(Shape):
    role: Role
    text: str


class Turns(Analysis):
    messages: list[Said]


class TurnsOfFile(_File, Many[Turns]):
    pass


class GlancedFile(_File, Many[Conversation]):
    pass


class ExplainedFile(_File, Many[Explanation]):
    pass


class Pictures(Shape):
    pictures: list[str] = Field(description="A JPEG of each page, in base64")


class Bundle(Shape):
    resourceType: Literal["Bundle"]
    meta: dict[str, Any]
    type: Literal["collection"]
    entry: list[dict[str, Any]] = Field([], description="FHIR R4 resources")


class Health(Shape):
    status: Literal["ok"]
    version: str
