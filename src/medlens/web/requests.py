"""Each request that the API takes, and how it is answered. A docstring describes it in OpenAPI."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

import medlens
from medlens.documents import draw_page
from medlens.documents.conversations import speaker_notices
from medlens.documents.limits import CHARACTERS
from medlens.errors import MedlensError
from medlens.explaining.language import languages
from medlens.explaining.meaning import Level
from medlens.glance.messages import Messages, parse_messages
from medlens.render.fhir import bundle
from medlens.render.json import Result, about, as_dict
from medlens.text.document import Document, Role
from medlens.text.findings import Conversation
from medlens.text.language import ENGLISH
from medlens.text.results import Explanation
from medlens.text.structure import Page
from medlens.text.transcript import read_transcript
from medlens.web import replies
from medlens.web.engines import Engines
from medlens.web.offsets import from_utf16, to_utf16
from medlens.web.problems import Refusal
from medlens.web.views import term_view, turns_view, view_of

MOST_TEXTS = 10_000
MOST_PAGES_DRAWN = 10

Json = dict[str, Any]
_NO_FILE = Document("")


class Request(replies.Shape):
    reply: ClassVar[type[BaseModel]]

    offsets: Literal["codepoints", "utf16"] = "codepoints"
    view: bool = Field(False, description="Add what <medlens-text> needs to show the result")

    def answer(self, engines: Engines) -> Json:
        raise NotImplementedError

    def shown(self, result: Result, document: Document = _NO_FILE) -> Json:
        reply = as_dict(result, document)
        if self.view:
            reply["view"] = view_of(result, document)
        if self.offsets == "utf16":
            texts = result.messages if isinstance(result, Conversation) else [result]
            to_utf16(reply, [each.text for each in texts])
        return reply


class _Highlighting(Request):
    threshold: float | None = Field(None, ge=0, le=1, description="A lower one highlights more")


class _InLanguage(Request):
    language: Annotated[str, Field(json_schema_extra={"enum": [*languages()]})] | None = None

    def model_post_init(self, _: Any) -> None:
        if self.language is not None and self.language not in languages():
            raise Refusal(422, f"language: use one of {', '.join(languages())}")


class _Explaining(_InLanguage):
    language_hint: str | None = Field(
        None, max_length=35, description="The likely language of a text too short to tell"
    )
    level: Level = Field(Level.STANDARD, strict=False)

    def explain(self, engines: Engines, text: str) -> Explanation:
        return engines.explainer.explain(
            text, language=self.language, level=self.level, language_hint=self.language_hint
        )


class Highlight(_Highlighting):
    """Mark the words of a patient's message that a doctor must read."""

    reply = replies.Highlights
    text: str = Field(examples=["no fever but a bad headake for 3 days"])

    def answer(self, engines: Engines) -> Json:
        _check_size([self.text])
        return self.shown(engines.highlighter.highlight(self.text, threshold=self.threshold))


class HighlightMany(_Highlighting):
    """Highlight many texts in one call."""

    reply = replies.Many[replies.Highlights]
    texts: list[str]

    def answer(self, engines: Engines) -> Json:
        _check_size(self.texts)
        results = engines.highlighter.highlight_many(self.texts, threshold=self.threshold)
        return {"results": list(map(self.shown, results))}


class Message(replies.Shape):
    role: Role
    text: str
    spans: list[replies.Span] | None = Field(None, description="May be sent back; changes nothing")
    asked: list[replies.Span] | None = Field(None, description="Likewise")


class _Glancing(_Highlighting):
    def glance(self, engines: Engines, messages: Messages) -> Conversation:
        return engines.highlighter.highlight_conversation(
            messages, threshold=self.threshold, alert_phrases=engines.sources.alert_phrases
        )

    def answers(self, engines: Engines, chats: Sequence[str | list[Message]]) -> list[Json]:
        _check_size(
            chat if isinstance(chat, str) else "".join(m.text for m in chat) for chat in chats
        )
        answers = []
        for chat in chats:
            if isinstance(chat, str):
                answers.append(self.shown(self.glance(engines, chat)))
            else:
                _check_size(message.text for message in chat)
                messages = [medlens.Message(message.role, message.text) for message in chat]
                answers.append(self.shown(self.glance(engines, messages)))
            if self.view:
                answers[-1]["view"]["standard_threshold"] = engines.highlighter.threshold
        return answers


class HighlightConversation(_Glancing):
    """Give a case at a glance: its alerts, summary, findings and requests."""

    reply: ClassVar[type[BaseModel]] = replies.Conversation
    model_config = ConfigDict(
        json_schema_extra={
            "oneOf": [
                {"required": ["messages"], "not": {"required": ["text"]}},
                {"required": ["text"], "not": {"required": ["messages"]}},
            ]
        }
    )
    messages: list[Message] = Field([])
    text: str = Field("", description="In place of messages: one message, or a pasted transcript")

    def answer(self, engines: Engines) -> Json:
        given = self.model_fields_set & {"messages", "text"}
        if len(given) != 1:
            raise Refusal(422, "messages: give either messages or text")
        return self.answers(engines, [self.text if "text" in given else self.messages])[0]


class ConversationFhir(HighlightConversation):
    """Give a case's findings and summary as a FHIR R4 Bundle."""

    reply = replies.Bundle

    def model_post_init(self, _: Any) -> None:
        self.view = False  # a Bundle has no place for one

    def shown(self, result: Result, document: Document = _NO_FILE) -> Json:
        assert isinstance(result, Conversation)
        return bundle(result, document)


class ConversationMany(_Glancing):
    """Give many cases at a glance in one call."""

    reply = replies.Many[replies.Conversation]
    texts: list[str] = Field([], description="Each a message, or a pasted transcript")
    conversations: list[list[Message]] = Field([], description="Their results follow the texts'")

    def answer(self, engines: Engines) -> Json:
        return {"results": self.answers(engines, [*self.texts, *self.conversations])}


class _Splitting(Request):
    def turns(self, document: Document) -> Json:
        messages = parse_messages(document.messages or document.text)
        reply = {"messages": [message._asdict() for message in messages], **about(document)}
        return reply | {"view": turns_view(document)} if self.view else reply


class Turns(_Splitting):
    """Split a pasted transcript into its messages, with no model. Other text is one message."""

    reply = replies.Turns
    text: str = Field(examples=["Doctor: Any fever?\nPatient: no"])

    def answer(self, engines: Engines) -> Json:
        _check_size([self.text])
        transcript = read_transcript(self.text)
        return self.turns(Document(self.text, unread=speaker_notices(transcript)))


class Explain(_Explaining):
    """Give the lay meaning of a note's hard words."""

    reply = replies.Explanation
    text: str = Field(examples=["s/p CABG, denies dyspnea"])

    def answer(self, engines: Engines) -> Json:
        _check_size([self.text])
        return self.shown(self.explain(engines, self.text))


class ExplainMany(_Explaining):
    """Explain many notes in one call."""

    reply = replies.Many[replies.Explanation]
    texts: list[str]

    def answer(self, engines: Engines) -> Json:
        _check_size(self.texts)
        return {"results": [self.shown(self.explain(engines, text)) for text in self.texts]}


class _AtPlace(_InLanguage):
    text: str = Field(examples=["s/p CABG, denies dyspnea"])
    offset: int = Field(ge=0, examples=[5])

    def answer(self, engines: Engines) -> Json:
        _check_size([self.text])
        if self.offsets == "codepoints":
            return self.at(engines, self.offset)
        to_utf16(reply := self.at(engines, from_utf16(self.text)(self.offset)), [self.text])
        return reply

    def at(self, engines: Engines, offset: int) -> Json:
        raise NotImplementedError


class LookUp(_AtPlace):
    """Give the term at one place in a note, however easy it is."""

    reply = replies.LookUp

    def at(self, engines: Engines, offset: int) -> Json:
        term = engines.explainer.look_up(self.text, offset, language=self.language)
        view = {"view": term_view(term, self.language or ENGLISH)} if self.view else {}
        return {"term": term and term.to_dict(), **view}


class Candidates(_AtPlace):
    """For a reviewer, not a patient: scored wordings for one word, unchecked ones among them."""

    reply = replies.Candidates

    def at(self, engines: Engines, offset: int) -> Json:
        word = engines.explainer.candidates(self.text, offset, language=self.language)
        return {"word": word and word.to_dict()}


class Upload(Request):
    """The file is the body, and the options are the query."""

    _content: bytes = b""
    _name: str = ""

    def holding(self, content: bytes, name: str) -> "Upload":
        self._content, self._name = content, name
        return self


class DrawPages(Upload):
    """Draw some pages of a PDF or a picture, to lie under the word boxes of its view."""

    reply = replies.Pictures
    first: int = Field(0, ge=0, description="Counted from 0")
    count: int = Field(1, ge=1, le=MOST_PAGES_DRAWN)
    width: int = Field(1200, ge=100, le=2400, description="In pixels, at most")
    tallness: float = Field(1.42, gt=0, le=100, description="A page's height over its width")
    turn: int = Field(0, ge=0, le=270, multiple_of=90, description="As the view gives it")

    def answer(self, engines: Engines) -> Json:
        page = Page(1, self.tallness, turn=self.turn)
        pictures = (
            draw_page(self._content, index, page=page, width=self.width)
            for index in range(self.first, self.first + self.count)
        )
        return {"pictures": [b64encode(picture).decode() for picture in pictures]}


class _Reading(Upload):
    column: str | None = Field(None, description="The column of a table that holds the text")

    def answer(self, engines: Engines) -> Json:
        problems: list[MedlensError] = []
        documents = medlens.read(
            self._content, name=self._name, column=self.column, on_problem=problems.append
        )
        read: list[Document] = []

        def texts() -> Iterator[str]:
            for document in documents:
                read.append(document)
                yield document.text

        _check_size(texts())
        if not read:
            raise problems[0] if problems else MedlensError("the file holds no text", "no-text")
        results = [self.result(engines, document) for document in read]
        return {
            "results": results,
            "problems": list(map(str, problems)),
            "problem_codes": [problem.code for problem in problems],
        }

    def result(self, engines: Engines, document: Document) -> Json:
        return self.shown(self.analyse(engines, document), document)

    def analyse(self, engines: Engines, document: Document) -> Result:
        raise NotImplementedError


class HighlightFile(_Reading, _Glancing):
    """Highlight each message or conversation in a file."""

    reply = replies.HighlightedFile

    def analyse(self, engines: Engines, document: Document) -> Result:
        if document.messages:
            return self.glance(engines, document.messages)
        return engines.highlighter.highlight(document.text, threshold=self.threshold)


class ConversationFile(_Reading, _Glancing):
    """Give each message or conversation in a file at a glance."""

    reply = replies.GlancedFile

    def analyse(self, engines: Engines, document: Document) -> Result:
        return self.glance(engines, document.messages or document.text)


class TurnsFile(_Reading, _Splitting):
    """Give the messages of each conversation in a file, with no model."""

    reply = replies.TurnsOfFile

    def result(self, engines: Engines, document: Document) -> Json:
        return self.turns(document)


class ExplainFile(_Reading, _Explaining):
    """Explain each note in a file."""

    reply = replies.ExplainedFile

    def analyse(self, engines: Engines, document: Document) -> Result:
        return self.explain(engines, document.text)


def _check_size(texts: Iterable[str]) -> None:
    size = 0
    for count, text in enumerate(texts):
        if (size := size + len(text)) > CHARACTERS or count == MOST_TEXTS:
            most = f"{CHARACTERS:,} characters or {MOST_TEXTS:,} texts"
            raise Refusal(413, f"more than {most} in one request; use medlens batch")
