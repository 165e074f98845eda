"""The types from which replies are declared.

A reply is built as a plain dict, which is quick. Its members are declared by a subclass of `Shape`
that stands beside the function that builds it, and is that function's return type. So mypy checks
the dict against the declaration, and the OpenAPI and AsyncAPI documents are derived from the same
declaration. A text inside `Annotated` becomes the member's description:

    class PublicGate(Shape):
        refused: Annotated[int, "Since the server started"]

A shape is published under its class's name. Where that name is taken by the thing itself, the class
gets the prefix `Public`, which the documents leave out.
"""

from typing import Annotated, Any

from pydantic import WithJsonSchema
from typing_extensions import TypedDict  # Before Python 3.12, pydantic needs this one.

Json = dict[str, Any]


class Shape(TypedDict):
    """The base of all replies. Clients must allow for members that a later version adds."""


def described_as(name: str) -> WithJsonSchema:
    """Marks a value whose schema has that name in `web.contract`, which is loaded only on demand.

    This is for what no one function of the server builds, such as a comparison's result.
    """
    return WithJsonSchema({"described_as": name})


Time = Annotated[str, WithJsonSchema({"type": "string", "format": "date-time"})]
NextPage = Annotated[str | None, "Pass it as `after` for the next page. Null on the last"]
ErrorCode = Annotated[str, described_as("ErrorCode")]
KindName = Annotated[str, described_as("KindName")]
