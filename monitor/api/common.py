"""What all endpoints share: parameter types, base models and the error response."""

import base64
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Path, Query, Response
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, PlainValidator

MAX_ID = 2**31 - 1

Id = Annotated[int, Path(ge=1, le=MAX_ID)]
IdList = Annotated[list[Annotated[int, Field(ge=1, le=MAX_ID)]], Field(max_length=10_000)]
OptionalId = Annotated[int | None, Query(ge=1, le=MAX_ID)]
# Nearer the ends of the calendar, a time in another zone has no UTC.
Timestamp = Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]


class RequestModel(BaseModel):
    """A request's body. A misspelt field is refused, since ignoring `restricted` or `never_send` could leak."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ResponseModel(BaseModel):
    """A reply that shows some columns of a row."""

    model_config = ConfigDict(from_attributes=True)


def _decoded(content: object) -> bytes:
    """Decodes Base64 strictly. The lenient decoder would turn plain text, sent by mistake, into rubbish."""
    if not isinstance(content, str):
        raise ValueError("it must be a string")
    return base64.b64decode(content.replace("\r", "").replace("\n", ""), validate=True)


class File(RequestModel):
    name: str = Field(min_length=1, max_length=500)
    content: Annotated[bytes, PlainValidator(_decoded, json_schema_input_type=str)] = Field(
        description="The file's bytes, in Base64."
    )


class ErrorResponse(BaseModel):
    error: str


def file_reply(*media_types: str) -> dict[str, Any]:
    """Returns the route options for an endpoint that responds with a `Download`."""
    return {"response_class": Response, "responses": {200: {"content": {kind: {} for kind in media_types}}}}
