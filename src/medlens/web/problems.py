"""How the service says no: as JSON that names the cause and quotes nothing that was sent."""

import traceback
from collections.abc import Mapping, Sequence
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from medlens.render.json import dumps


class Refusal(HTTPException):
    """An HTTP error that can be sent back from a helper process."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.status_code, self.detail)


def problem(
    status: int, cause: str, headers: Mapping[str, str] | None = None, code: str | None = None
) -> Response:
    body = {"error": cause, "code": code} if code else {"error": cause}
    return Response(dumps(body), status, headers, "application/json")


def first_fault(errors: Sequence[Any]) -> str:
    """Pydantic's first complaint. The name of an unknown field is the sender's text too."""
    place, fault = errors[0]["loc"], errors[0]["msg"]
    if errors[0]["type"] == "extra_forbidden":
        place, fault = place[:-1], "has a field that is not in /openapi.json"
    elif errors[0]["type"] == "model_type":
        fault = "Input should be an object"
    return f"{'.'.join(map(str, place)) or 'the request'}: {fault}"


def frames_of(error: Exception) -> str:
    """Where a crash happened, here or in a helper. Not its message, which may quote the text."""
    return vars(error).get("frames") or "".join(traceback.format_tb(error.__traceback__, -10))
