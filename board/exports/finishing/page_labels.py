"""Page labels: the numbers that a viewer shows for the pages, such as `iv` or `A-2`."""

from collections.abc import Sequence
from typing import NamedTuple

import pikepdf


class Label(NamedTuple):
    style: str | None  # Such as /D for 1, 2, 3 and /r for i, ii, iii. None shows the prefix alone.
    prefix: str
    number: int


def labels_of(pdf: pikepdf.Pdf) -> list[Label] | None:
    """One for each page, or None if the PDF has none."""
    if not isinstance(tree := pdf.Root.get("/PageLabels"), pikepdf.Dictionary):
        return None
    ranges = dict(pikepdf.NumberTree(pdf.make_indirect(tree)).items())
    labels, label = [], Label("/D", "", 0)
    for index in range(len(pdf.pages)):
        if isinstance(rule := ranges.get(index), pikepdf.Dictionary):
            style = str(rule.S) if "/S" in rule else None
            label = Label(style, str(rule.get("/P", "")), int(rule.get("/St", 1)))
        else:
            label = label._replace(number=label.number + 1)
        labels.append(label)
    return labels


def write_labels(
    pdf: pikepdf.Pdf, parts: Sequence[tuple[Sequence[Label] | None, Sequence[int]]]
) -> None:
    """A page that had a label keeps it. Any other is labelled by its new position."""
    if not any(labels for labels, _ in parts):
        return
    kept = [labels[index] if labels else None for labels, indexes in parts for index in indexes]
    tree, expected = pikepdf.NumberTree.new(pdf), None
    for position, own in enumerate(kept):
        if (label := own or Label("/D", "", position + 1)) != expected:
            style = pikepdf.Name(label.style) if label.style else None
            members = {"/S": style, "/P": label.prefix, "/St": label.number}
            tree[position] = pikepdf.Dictionary({k: v for k, v in members.items() if v})
        expected = label._replace(number=label.number + 1)
    pdf.Root.PageLabels = tree.obj
