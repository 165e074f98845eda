"""The server's certificate, loaded at start with a plain word for each way that can fail."""

import ssl
from pathlib import Path
from typing import NoReturn

from ..problems import CannotStart


def load_certificate(cert: Path | None, key: Path | None) -> ssl.SSLContext:
    """Blocks."""
    if cert is None or key is None:
        raise CannotStart("Set both tls_cert and tls_key, or neither. They may be the same file.")

    def refuse_to_prompt() -> NoReturn:
        raise CannotStart(f"Setting tls_key: {key} has a passphrase. Give a key without one.")

    # OpenSSL's errors do not say which of the two files they mean, so each is tried by itself.
    for setting, path in (("tls_cert", cert), ("tls_key", key)):
        try:
            path.open("rb").close()
        except OSError as error:
            raise CannotStart(f"Setting {setting}: cannot read {path}: {error.strerror}.") from None
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cert)
    except ssl.SSLError:
        raise CannotStart(f"Setting tls_cert: {cert} holds no certificate in PEM form.") from None

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.set_alpn_protocols(["http/1.1"])
    try:
        context.load_cert_chain(cert, key, refuse_to_prompt)
    except ssl.SSLError as error:
        why = f" ({error.reason.lower().replace('_', ' ')})" if error.reason else ""
        raise CannotStart(
            f"Setting tls_key: {key} holds no usable PEM key for the first certificate in "
            f"{cert}{why}."
        ) from None
    return context
