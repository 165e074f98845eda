"""Refuses work at the compare gate when an owner, or the host, has too much of it unfinished."""

from collections.abc import Sequence

from ..problems import CompareQuotaExceeded
from .gates import RETRY_AFTER


def check_quota(
    name: str, what: str, owners: Sequence[str], owner_id: str, per_owner: int, per_host: int
) -> None:
    """`owners` has the owner of each thing that counts. `what` is the plural of such a thing."""
    if owners.count(owner_id) >= per_owner:
        detail, limit = f"You have as many {what} as one owner may ({per_owner}).", "owner"
    elif len(owners) >= per_host:
        detail, limit = f"The server has as many {what} as it may ({per_host}).", "host"
    else:
        return
    raise CompareQuotaExceeded(detail, limit=f"{name}_per_{limit}", retry_after=RETRY_AFTER)
