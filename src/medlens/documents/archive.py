"""ZIP files: a portal's export, or a Word or Excel file."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from zipfile import ZipFile, ZipInfo

from medlens.documents import cda, excel, word
from medlens.documents.decoding import decode, decode_markup
from medlens.documents.fhir_history import History
from medlens.documents.objects import parse
from medlens.documents.reader import items
from medlens.documents.source import Items, Source, Unpacked, suffix_of
from medlens.documents.trees import parse_xml
from medlens.documents.versions import Version, superseded
from medlens.documents.zips import is_encrypted, open_archive, unpack
from medlens.errors import MedlensError
from medlens.text.document import Document

_PACKAGING = re.compile(
    r"(^|/)(__MACOSX/|(\.DS_Store|Thumbs\.db|desktop\.ini|METADATA\.XML)$)|\.(xslt?|css|js)$|/$"
    r"|(logo|icon|banner)[^/]{0,40}\.(png|jpe?g|gif)$",
    re.I,
)
_XDM_PACKAGING = re.compile(r"(^|/)(INDEX\.HTML?|README\.TXT)$", re.I)
_HEAD = 4096


def read(source: Source) -> Items:
    unpacked = source.unpacked or Unpacked()
    archive = open_archive(source, unpacked)
    names = archive.namelist()
    if "[Content_Types].xml" in names and any(name.startswith("word/") for name in names):
        return word.read(archive, source)
    if "xl/workbook.xml" in names:
        return excel.read(archive, source)
    if "[Content_Types].xml" in names or "mimetype" in names:
        cause = "is in a format that medlens does not read; save it as .docx or .xlsx"
        raise MedlensError(cause, "unsupported")
    return _members(archive, source, unpacked)


def _members(archive: ZipFile, source: Source, unpacked: Unpacked) -> Items:
    is_xdm = any("IHE_XDM/" in _path(member).upper() for member in archive.filelist)
    members = [
        member
        for member in archive.filelist
        if not _PACKAGING.search(_path(member))
        and not (is_xdm and _XDM_PACKAGING.search(_path(member)))
    ]
    if members and all(map(is_encrypted, members)):
        unpack(archive, members[0])  # refused once, not for each member
    versions, history = _survey(archive, members)
    replaced = superseded(versions) | set(_deprecated(archive))
    for member in members:
        name = _path(member)
        try:
            file = io.BytesIO(unpack(archive, member))
            inner = source.inner(file, str(source.at(name)), suffix_of(name), unpacked)
        except Exception as error:
            yield source.problem(error, name)
            continue
        for item in items(replace(inner, history=history)):
            if isinstance(item, Document):
                # The pages are those of the member, which no caller holds.
                item = replace(item, structure=replace(item.structure, pages=(), words=()))
                item = replace(item, status="superseded") if name.upper() in replaced else item
            yield item


def _path(member: ZipInfo) -> str:
    return member.filename.replace("\\", "/")


def _survey(archive: ZipFile, members: list[ZipInfo]) -> tuple[dict[str, Version], History]:
    """Only a newer document says that an older one is superseded, so all are looked at first."""
    versions, history = {}, History()
    for member in members:
        with suppress(Exception), archive.open(member) as file:  # it is reported in its turn
            head = file.read(_HEAD).replace(b"\0", b"")
            if b"ClinicalDocument" in head or suffix_of(member.filename) == ".xml":
                root = parse_xml(decode_markup(unpack(archive, member)))
                versions[_path(member).upper()] = cda.version_of(root)
            elif b'"resourceType"' in head or suffix_of(member.filename) == ".json":
                text = decode(unpack(archive, member))
                whole = parse(text)
                is_lines = isinstance(whole, MedlensError)
                for value in map(parse, text.split("\n")) if is_lines else [whole]:
                    history.learn(value)
    return versions, history


def _deprecated(archive: ZipFile) -> Iterator[str]:
    """The files that an IHE XDM export's own metadata calls replaced."""
    for member in archive.filelist:
        folder, _, name = _path(member).upper().rpartition("/")
        if name != "METADATA.XML":
            continue
        try:
            root = parse_xml(decode_markup(unpack(archive, member)))
        except MedlensError:
            continue
        replaced = {
            link.get("targetObject")
            for link in root.iter("{*}Association")
            if link.get("associationType", "").endswith("RPLC")
        }
        for entry in root.iter("{*}ExtrinsicObject"):
            if entry.get("status", "").endswith("Deprecated") or entry.get("id", "") in replaced:
                file = entry.findtext("{*}Slot[@name='URI']/{*}ValueList/{*}Value", "")
                file = file.strip().upper().replace("\\", "/").rpartition("/")[2]
                yield f"{folder}/{file}".lstrip("/")
