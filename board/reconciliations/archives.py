"""Puts the members of each uploaded archive in its place among a run's files."""

from ...supervisor.month.messages import (
    ARCHIVE_TAIL_BYTES,
    FILE_BYTES,
    MOST_FILES,
    TAIL,
    is_system_file,
)
from ...supervisor.tasks.messages import Payload, Refused
from ..problems import LimitExceeded
from .blocks import RunFiles, Slice
from .children import DEATHS, Children, cause_of
from .contents import Contents, Entry, shortened
from .intake import MOST_SKIPPED, TOO_MANY_FILES
from .steps import LISTING, LONGEST_PROBLEM, Listing, Member, values_of


async def list_archives(children: Children, files: RunFiles, sent: Contents) -> Contents:
    """Raises `LimitExceeded` as soon as the run is known to have too many files."""
    entries = [entry for entry in sent.entries if not entry.is_archive]
    skipped = list(sent.skipped)
    for archive in (entry for entry in sent.entries if entry.is_archive):
        await children.give_way()
        for entry in await _entries_in(children, files, archive):
            if is_system_file(entry.name):
                skipped.append(entry.name)
            else:
                entries.append(entry)
        if len(entries) > MOST_FILES or len(skipped) > MOST_SKIPPED:
            raise LimitExceeded(TOO_MANY_FILES)
    return sent.model_copy(update={"entries": entries, "skipped": skipped})


async def _entries_in(children: Children, files: RunFiles, archive: Entry) -> list[Entry]:
    whole = archive.content
    assert whole is not None
    tail_length = min(whole.length, ARCHIVE_TAIL_BYTES)
    tail = await files.read(whole.part(whole.length - tail_length, tail_length))
    try:
        reply = await children.call(LISTING, Payload({"size": whole.length}, {TAIL: tail}))
        if isinstance(reply, Payload):
            listing = values_of(LISTING, Listing, reply.values)
            if listing.members:
                return _members(archive.name, whole, listing)
            problem = listing.problem or "The archive is empty."
    except DEATHS as death:
        return [_unlisted(archive.name, whole, cause_of(death))]
    if isinstance(reply, Refused):
        if reply.code == LimitExceeded.code:
            raise LimitExceeded(TOO_MANY_FILES)
        problem = reply.message[:LONGEST_PROBLEM] or "The archive could not be read."
    return [_unlisted(archive.name, whole, problem)]


def _unlisted(name: str, whole: Slice, problem: str) -> Entry:
    return Entry(name=name, content=whole if whole.length <= FILE_BYTES else None, problem=problem)


def _members(archive_name: str, whole: Slice, listing: Listing) -> list[Entry]:
    """In the order in which they lie in the archive, so that each block is read once."""
    entries = []
    for member in sorted(listing.members, key=lambda member: getattr(member, "start", 0)):
        name = f"{archive_name}/{shortened(member.name)}"
        if not isinstance(member, Member):
            entries.append(Entry(name=name, problem=member.problem))
        elif member.start + member.length <= whole.length:
            content = whole.part(member.start, member.length)
            entries.append(Entry(name=name, content=content, packed=member.packed))
        else:
            raise LISTING.explain("output")
    return entries
