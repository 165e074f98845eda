"""Secrets are shown once and stored hashed. A caller is a user behind one live credential."""

import hashlib
import os
import secrets
import time
import unicodedata
from dataclasses import dataclass

import trio
from cryptography.exceptions import InvalidKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from ..basics import new_id
from ..problems import Forbidden
from ..settings import Settings
from ..store.ledger.users import Credential, CredentialKind, User

# Each hash takes 19 MiB and a core, so a flood of sign-ins must queue.
_hashers = trio.CapacityLimiter(2)


@dataclass(frozen=True)
class Caller:
    credential: Credential
    user: User

    @property
    def id(self) -> str:
        return self.user.id

    @property
    def sees(self) -> str | None:
        """The owner whose public records the caller may see. None: everyone's."""
        return None if self.user.operator else self.user.id

    def require_operator(self) -> None:
        if not self.user.operator:
            raise Forbidden("Only an operator may do that.")


def hash_secret(secret: str) -> str:
    # A secret is 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def mint(
    kind: CredentialKind,
    user: User,
    *,
    lifetime: float | None = None,
    label: str | None = None,
    parent_id: str | None = None,
) -> tuple[Credential, str]:
    secret = f"tympan_{secrets.token_urlsafe(32)}"
    now = time.time()
    expires_at = None if lifetime is None else now + lifetime
    hashed = hash_secret(secret)
    credential = Credential(new_id(), kind, user.id, hashed, now, now, expires_at, label, parent_id)
    return credential, secret


def absolute_expiry(credential: Credential, settings: Settings) -> float | None:
    if credential.kind != "session" or credential.expires_at is None:
        return credential.expires_at
    return min(credential.expires_at, credential.created_at + settings.session_hours * 3600)


def idle_limit(credential: Credential, settings: Settings) -> float | None:
    return settings.session_idle_minutes * 60 if credential.kind == "session" else None


def expiry(credential: Credential, settings: Settings) -> float:
    """When the credential ends if it is not used again."""
    idle = idle_limit(credential, settings)
    ends = (absolute_expiry(credential, settings), idle and credential.seen_at + idle)
    return min((end for end in ends if end is not None), default=float("inf"))


def _as_typed(password: str) -> bytes:
    # Keyboards differ in whether an accent is part of its letter.
    return unicodedata.normalize("NFC", password).encode()


async def hash_password(password: str) -> str:
    kdf = Argon2id(salt=os.urandom(16), length=32, iterations=2, lanes=1, memory_cost=19 * 1024)
    return await trio.to_thread.run_sync(
        kdf.derive_phc_encoded, _as_typed(password), limiter=_hashers
    )


async def password_matches(password: str, hashed: str | None) -> bool:
    if hashed is None:
        await hash_password(password)  # An unknown name takes as long as a wrong password.
        return False
    try:
        await trio.to_thread.run_sync(
            Argon2id.verify_phc_encoded, _as_typed(password), hashed, limiter=_hashers
        )
    except InvalidKey:
        return False
    return True
