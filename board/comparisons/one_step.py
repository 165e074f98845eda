"""The one-step form, in which one request reserves a pair, uploads both files and submits."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from ..accounts.credentials import Caller
from ..basics import new_id
from ..failure_points import reach
from ..jobs.service import Jobs, Submitted
from ..problems import InvalidRequest
from ..store.vault import Source
from ..webhooks.messages import Webhook
from .choices import JobChoices
from .kind import Comparisons
from .pairs import SIDES, PairChoices, Side


class OneStepChoices(PairChoices, JobChoices):
    pass


@dataclass(frozen=True)
class Upload:
    field: str
    filename: str | None
    read: Source


NextUpload = Callable[[], Awaitable[Upload | None]]


class OneStep:
    def __init__(self, comparisons: Comparisons, jobs: Jobs) -> None:
        self._comparisons, self._jobs = comparisons, jobs

    async def submit(
        self,
        caller: Caller,
        choices: OneStepChoices,
        uploads: NextUpload,
        key: str | None,
        outlives_caller: bool,
        webhook: Webhook | None = None,
    ) -> Submitted:
        if earlier := await self._jobs.keys.earlier(caller.id, key):
            identity, _ = await _receive(choices, uploads, _discard)
            return self._jobs.repeated(self._jobs.keys.confirm(earlier, identity), webhook)
        comparisons, submitted = self._comparisons, None
        with comparisons.cleanup.sparing(new_id()) as pair_id:
            pair = await comparisons.pairs.reserve(caller, choices, pair_id)
            await reach("reserved")
            try:
                keep = partial(comparisons.uploads.upload, caller, pair.id)
                identity, label = await _receive(choices, uploads, keep)
                wanted = comparisons.of_pair(caller, pair, choices, identity, label)
                wanted = replace(wanted, webhook=webhook)
                submitted = await self._jobs.submit(wanted, key, outlives_caller=outlives_caller)
                return submitted
            finally:
                # With a key, a repeat that raced this request may have made the job.
                if submitted is None or key is not None:
                    await comparisons.pairs.release(caller, pair.id)


async def _receive(
    choices: OneStepChoices,
    uploads: NextUpload,
    keep: Callable[[Side, Source], Awaitable[object]],
) -> tuple[object, str]:
    """Gives what identifies the request, and a label for its job."""
    digests: dict[str, str] = {}
    label = ""
    while upload := await uploads():
        side = next((side for side in SIDES if side == upload.field), None)
        if side is None or side in digests:
            raise InvalidRequest(
                f"Unexpected part {upload.field[:100]!r}. Send one file named invoice and one "
                "named order, and put options in the query."
            )
        digest = hashlib.sha256()
        await keep(side, _observed(upload.read, digest.update))
        digests[side] = digest.hexdigest()
        if side == "invoice":
            label = (upload.filename or "")[:200]
    if missing := [side for side in SIDES if side not in digests]:
        raise InvalidRequest(f"The form has no file named {missing[0]}.")
    return ["compare", digests, choices.identity()], label


def _observed(read: Source, observe: Callable[[bytes], object]) -> Source:
    async def read_and_observe() -> bytes:
        observe(data := await read())
        return data

    return read_and_observe


async def _discard(side: Side, read: Source) -> None:
    while await read():
        pass
