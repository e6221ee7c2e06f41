"""Opening a ZIP file and its members, within the limits."""

from zipfile import BadZipFile, ZipFile, ZipInfo

from medlens.documents import limits
from medlens.documents.decoding import decode_markup
from medlens.documents.source import Source, Unpacked, read_whole
from medlens.documents.trees import Element, parse_xml
from medlens.errors import MedlensError

_ENCRYPTED = 0x1


def open_archive(source: Source, unpacked: Unpacked) -> ZipFile:
    try:
        archive = ZipFile(source.file)
    except BadZipFile:
        raise MedlensError("is damaged or cut short", "damaged") from None
    limits.check(len(archive.filelist), limits.PACKED_FILES, "packed files")
    # zipfile never gives more of a member than its stated size.
    unpacked.add(sum(member.file_size for member in archive.filelist))
    return archive


def is_encrypted(member: ZipInfo) -> bool:
    return bool(member.flag_bits & _ENCRYPTED)


def unpack(archive: ZipFile, member: ZipInfo) -> bytes:
    if is_encrypted(member):
        raise MedlensError("is encrypted; unpack it with its password first", "encrypted")
    limits.check(member.file_size, limits.FILE_BYTES, "bytes")
    with archive.open(member) as file:
        return read_whole(file)


def xml_part(archive: ZipFile, name: str) -> Element | None:
    """A part of a Word or Excel file, if it has one by that name."""
    try:
        member = archive.getinfo(name)
    except KeyError:
        return None
    return parse_xml(decode_markup(unpack(archive, member)))


def related(archive: ZipFile, part: str) -> dict[str, str]:
    """The names of the parts that one part refers to, by the ids that it uses."""
    folder, _, name = part.rpartition("/")
    links = xml_part(archive, f"{folder}/_rels/{name}.rels")
    targets = {} if links is None else {link.get("Id"): link.get("Target", "") for link in links}
    return {
        key: target[1:] if target.startswith("/") else f"{folder}/{target}"
        for key, target in targets.items()
    }
