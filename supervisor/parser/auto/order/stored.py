"""The cells of a workbook that say more than their text does."""


class StoredNumber(str):
    """Its decimal mark is a point, whatever the file's other cells use."""

    __slots__ = ()


class NoValue(str):
    """A formula that failed, or whose value was not saved."""

    __slots__ = ()


class MergedBlank(str):
    """An empty cell that is merged with a filled one above it."""

    __slots__ = ()


NOT_CALCULATED = NoValue("#NO VALUE")
