"""One attempt at a run: list the archives, check the sheets, read each file, and decide."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
import trio

from ...supervisor.parser.messages import Ocr
from ..basics import HOUR
from ..failure_points import reach
from ..jobs.kinds import JobParts
from ..jobs.run import Product, Run, Work
from ..store.ledger import files, jobs
from ..store.ledger.jobs import Fenced
from .archives import list_archives
from .blocks import BlockWriter, RunFiles
from .children import Children
from .contents import Contents, Overrules, Uploaded
from .deciding import decisions_in, inputs_of
from .drafts import Drafts, NodeDrafts
from .live_rows import LiveRows
from .reading import FileReader
from .sheets import prepare_sheets
from .steps import DECIDING


class Attempt(Work):
    """What it reads becomes the job's only when all is decided. A second attempt begins anew."""

    seconds = 6 * HOUR

    def __init__(self, parts: JobParts, drafts: NodeDrafts, rows: LiveRows, ocr: Ocr) -> None:
        self._parts, self._store = parts, parts.store
        self._node_drafts, self._rows, self._ocr = drafts, rows, ocr

    def start(self, conn: sa.Connection, run: Run) -> Mapping[str, Any]:
        # The first attempt may have been interrupted between its hand-over and its end.
        for name in files.held_by(conn, run.job.id):
            if name != Uploaded.file_name and not name.startswith("upload-"):
                files.discard_named(conn, run.job.id, name)
        self._files = RunFiles(self._store.vault, files.held_by(conn, run.job.id))
        return {}

    async def perform(self, run: Run) -> Product:
        drafts = Drafts(self._node_drafts, run.job.owner_id)
        try:
            with self._rows.of(run.job.id) as self._show_row:
                return await self._perform(run, drafts)
        finally:
            await drafts.release()

    async def _perform(self, run: Run, drafts: Drafts) -> Product:
        uploaded = await Uploaded.load(self._files)
        children = Children(self._parts, run, uploaded.credential_id)
        contents = await self._read_all(run, children, drafts, uploaded.contents)
        self._files.held |= drafts.stored
        await children.give_way()
        reply = await children.call(DECIDING, await inputs_of(self._files, contents, Overrules()))
        decided = await trio.to_thread.run_sync(decisions_in, reply, len(contents.entries))
        await children.confirm_access()
        await contents.save(drafts)
        await decided.index.save(drafts)

        def hand_over(conn: sa.Connection) -> None:
            current = jobs.get(conn, run.job.id)
            if current is None or current.revision != run.job.revision:
                raise Fenced
            drafts.hand_over(conn, run.job.id)

        await self._store.ledger.write(hand_over)
        return Product(decided.outputs, {"counts": decided.counts})

    async def _read_all(
        self, run: Run, children: Children, drafts: Drafts, sent: Contents
    ) -> Contents:
        readings, pictures = BlockWriter(drafts, "readings"), BlockWriter(drafts, "pictures")
        contents = await list_archives(children, self._files, sent)
        total, entries = len(contents.entries), []
        await self._parts.tasks.note_progress(run, 0, total)
        contents = await prepare_sheets(children, self._files, readings, contents)
        reader = FileReader(children, self._files, readings, pictures, self._ocr)
        for unread in contents.entries:
            await children.give_way()
            entry, documents = await reader.read(unread)
            entries.append(entry)
            self._show_row(entry.name, documents)
            await self._parts.tasks.note_progress(run, len(entries), total)
            await reach("file read")
        await readings.finish()
        await pictures.finish()
        return contents.model_copy(update={"entries": entries})
