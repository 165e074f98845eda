"""The address of a PostgreSQL database, as libpq reads it. Nothing here needs the driver."""

import re

from pydantic import SecretStr

_URL = re.compile(
    r"postgres(?:ql(?:\+psycopg)?)?://"
    r"(?P<rest>(?:(?P<user>[^:@/?]*)(?::[^@/?]*)?@)?"
    r"(?P<hosts>[^@/?]*)(?P<database>/[^@?]*)?(?:\?(?P<options>[^@]*))?)"
)
_HOST = re.compile(r"(\[[^\]]+\]|[^:\[\]]*)(:[0-9]{0,5})?")
_SAY_WHERE = ("host=", "hostaddr=", "port=", "dbname=", "user=", "service=", "options=")


def checked(url: SecretStr) -> SecretStr:
    """Strict, because libpq would take part of a misspelt password for a host, and quote it."""
    text = url.get_secret_value()
    if not text.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise ValueError("must begin with postgresql://")
    parts = _URL.fullmatch(text)
    if not (parts and text.isprintable() and all(map(_HOST.fullmatch, parts["hosts"].split(",")))):
        raise ValueError(
            "must have the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any @, /, ? "
            "or % inside a part written as %40, %2F, %3F or %25"
        )
    return SecretStr(f"postgresql://{parts['rest']}")


def shown(url: SecretStr) -> str:
    """Says which database it is, and holds no password."""
    parts = _URL.fullmatch(url.get_secret_value())
    assert parts
    user = f"{parts['user']}@" if parts["user"] else ""
    where = "&".join(o for o in (parts["options"] or "").split("&") if o.startswith(_SAY_WHERE))
    return f"postgresql://{user}{parts['hosts']}{parts['database'] or ''}{where and '?'}{where}"
