"""A result's JSON form, read from its type. OpenAPI and Parquet schemas are built on the same.

A result type is a NamedTuple or a dataclass. A field holds a str, int, float, bool, StrEnum,
Literal or another result type; `X | None`; or `tuple[X, ...]`. A dataclass's field with
`repr=False` is left out.
"""

import dataclasses
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")

REQUIRED = dataclasses.MISSING
_SHOWN_AS = "shown as"


class About(NamedTuple):
    """What the API's description says of a field: `Annotated[int, About("Exclusive")]`."""

    description: str | None = None
    minimum: float | None = None
    maximum: float | None = None


class Field(NamedTuple):
    name: str
    attribute: str  # where its value is read from
    kind: Any  # of the value, or of each item if `many`
    many: bool
    optional: bool
    default: Any
    about: About


def shown_as(property_name: str) -> dict[str, str]:
    """The metadata of a dataclass's field whose JSON form is the value of a property."""
    return {_SHOWN_AS: property_name}


def is_result_type(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")


@cache
def fields_of(kind: Any) -> tuple[Field, ...]:
    hints = get_type_hints(kind, include_extras=True)
    if not dataclasses.is_dataclass(kind):
        default = kind._field_defaults.get
        return tuple(_field(name, name, hints[name], default(name, REQUIRED)) for name in hints)
    fields = []
    for each in dataclasses.fields(kind):
        if attribute := each.metadata.get(_SHOWN_AS):
            hint = get_type_hints(getattr(kind, attribute).fget, include_extras=True)["return"]
            fields.append(_field(each.name, attribute, hint, REQUIRED))
        elif each.repr:
            fields.append(_field(each.name, each.name, hints[each.name], each.default))
    return tuple(fields)


def _field(name: str, attribute: str, hint: Any, default: Any) -> Field:
    about = About()
    if get_origin(hint) is Annotated:
        hint, about = get_args(hint)
    if optional := get_origin(hint) in (Union, UnionType):
        (hint,) = set(get_args(hint)) - {NoneType}
    if many := get_origin(hint) is tuple:
        hint = get_args(hint)[0]
    return Field(name, attribute, hint, many, optional, default, about)


def is_enum(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Enum)


def to_dict(result: Any) -> dict[str, Any]:
    """A result as plain dicts, lists, strings and numbers."""
    return _encoder(result.__class__)(result)


@cache
def _encoder(kind: Any) -> Callable[[Any], dict[str, Any]]:
    """All that depends on the type alone is settled here, once: replies hold many results."""
    fields = fields_of(kind)
    sources = [(field.name, field.attribute) for field in fields]
    changes = [(field.name, change) for field in fields if (change := _change(field))]

    def encode(result: Any) -> dict[str, Any]:
        values = {name: getattr(result, attribute) for name, attribute in sources}
        for name, change in changes:
            if (value := values[name]) is not None:
                values[name] = change(value)
        return values

    return encode


def _change(field: Field) -> Callable[[Any], Any] | None:
    """What makes a field's value plain; None if it is so already."""
    change: Callable[[Any], Any]
    if is_result_type(field.kind):
        change = _encoder(field.kind)
    elif is_enum(field.kind):
        change = str
    else:
        return list if field.many else None
    return (lambda items: list(map(change, items))) if field.many else change


def from_dict(kind: type[T], values: Mapping[str, Any]) -> T:
    """The reverse of `to_dict`, for a NamedTuple. A field with a default may be missing."""
    made = {}
    for field in fields_of(kind):  # type: ignore[arg-type]
        if field.name in values:
            value = values[field.name]
            if field.many and value is not None:
                made[field.name] = tuple(_restored(field.kind, item) for item in value)
            else:
                made[field.name] = _restored(field.kind, value)
    return kind(**made)


def _restored(kind: Any, value: Any) -> Any:
    if value is not None and is_result_type(kind):
        return from_dict(kind, value)
    return kind(value) if value is not None and is_enum(kind) else value
