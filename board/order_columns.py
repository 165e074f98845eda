"""The choice by which a caller says what the columns of an order file hold."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from ..supervisor.parser.messages import COLUMN_ROLES, LONGEST_NAME


def _known_roles(columns: dict[str, str]) -> dict[str, str]:
    if not columns.keys() <= set(COLUMN_ROLES):
        raise ValueError(f"a role must be one of {', '.join(COLUMN_ROLES)}")
    return columns


# Not a `Line`, as a heading may hold a line break. An empty one says that there is no such column.
Heading = Annotated[str, StringConstraints(max_length=LONGEST_NAME)]
Columns = Annotated[
    dict[str, Heading],
    AfterValidator(_known_roles),
    Field(json_schema_extra={"propertyNames": {"enum": [*COLUMN_ROLES]}}),
]
