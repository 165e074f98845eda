"""Finds the documents of a month-end run, and gives each its name in the run."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ._requests import Content, as_text

Location = str | os.PathLike[str]
Documents = Location | Iterable[Location] | Mapping[str, Content]

# Far more than any server takes. It ends the search when a whole disk was named by mistake.
MOST_FOUND = 100_000


def gather(documents: Documents, leave_out: Iterable[Location] = ()) -> dict[str, Content]:
    """The documents by name. The order in which they were given makes no difference."""
    if isinstance(documents, Mapping):
        found = dict(documents)
        for name, content in found.items():
            if isinstance(content, str):
                raise TypeError(f"Give {name} as bytes or as a Path, not as a string.")
    else:
        given = [documents] if isinstance(documents, str | os.PathLike) else documents
        found = {path.as_posix(): path for path in find_files(given, leave_out)}
    if not found:
        raise ValueError("There are no documents to reconcile.")
    named: dict[str, Content] = {}
    for name in sorted(found):
        named[_unused(name, named)] = found[name]
    return named


def find_files(given: Iterable[Location], leave_out: Iterable[Location] = ()) -> list[Path]:
    """Each file once, however many paths lead to it. A path that does not exist is an error."""
    paths = []
    for each in given:
        if isinstance(each, bytes | int):
            raise TypeError("Give the documents as paths, or as a mapping of names to bytes.")
        os.stat(each)
        paths.append(Path(each))
    by_place: dict[str, list[Path]] = {}
    for path in _walk(sorted(paths, key=_plainness)):
        by_place.setdefault(os.path.realpath(path), []).append(path)
        if len(by_place) > MOST_FOUND:
            raise ValueError(f"There are more than {MOST_FOUND:,} files. Name a smaller folder.")
    unwanted = set(map(_identity, leave_out)) - {None}
    found = (min(ways, key=_plainness) for ways in by_place.values())
    return sorted(path for path in found if _identity(path) not in unwanted)


def _identity(path: Location) -> tuple[int, int] | str | None:
    """Unlike a path, it is the same however the name is spelled on a disk that ignores case."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    # Some network file systems number no files.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _walk(paths: list[Path]) -> Iterator[Path]:
    """All but folders. A folder that cannot be listed is given too, so that it is accounted for."""
    ahead, entered = deque(paths), set[Path]()
    while ahead:
        if not os.path.isdir(path := ahead.popleft()):
            yield path
        elif (place := path.resolve()) not in entered:
            entered.add(place)
            try:
                inside = sorted(path.iterdir())
            except OSError:
                yield path
                continue
            for entry in inside:
                if not os.path.islink(entry):
                    ahead.appendleft(entry)
                elif not place.is_relative_to(os.path.realpath(entry)):  # Or it leads in a circle.
                    ahead.append(entry)  # Last, so that a folder is entered by its own name.


def _plainness(path: Path) -> tuple[bool, int, str]:
    return os.path.islink(path), len(path.parts), str(path)


def _unused(name: str, taken: Mapping[str, object]) -> str:
    stem, extension = os.path.splitext(name := as_text(name))
    count = 1
    while name in taken:
        count += 1
        name = f"{stem} ({count}){extension}"
    return name
