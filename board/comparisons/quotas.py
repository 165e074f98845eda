"""How many unfinished pairs an owner, and the host, may have. Pure."""

from collections.abc import Sequence

from ..jobs.quotas import check_quota
from ..settings import Settings
from ..store.ledger.pairs import PENDING, Pair

PAIR_MB = 16


def check_reservation(charged: Sequence[Pair], owner_id: str, settings: Settings) -> None:
    pending = [pair for pair in charged if pair.job_id is None]
    limits = (settings.pending_pairs_per_owner, settings.pending_pairs_per_host)
    _check("pending_pairs", "pairs waiting for a job", pending, owner_id, *limits)
    check_charge(charged, owner_id, settings)


def check_charge(charged: Sequence[Pair], owner_id: str, settings: Settings) -> None:
    limits = (settings.pair_mb_per_owner // PAIR_MB, settings.pair_mb_per_host // PAIR_MB)
    _check("pair_mb", "unfinished comparisons", charged, owner_id, *limits)


def check_upload(charged: Sequence[Pair], owner_id: str, settings: Settings) -> None:
    uploading = [pair for pair in charged if _is_uploading(pair)]
    limits = (settings.uploads_per_owner, settings.uploads_per_host)
    _check("uploads", "uploads in progress", uploading, owner_id, *limits)


def _is_uploading(pair: Pair) -> bool:
    # A closed pair's upload is being cut off, or is on a silent node. It is charged all the same.
    if pair.state not in PENDING:
        return False
    # One request carries both files of a one-step pair, and must not be refused between them.
    return bool(pair.arriving) or (pair.announced is None and pair.state != "sealed")


def _check(
    setting: str, what: str, pairs: Sequence[Pair], owner_id: str, per_owner: int, per_host: int
) -> None:
    check_quota(setting, what, [pair.owner_id for pair in pairs], owner_id, per_owner, per_host)
