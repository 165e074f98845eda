"""PLACEHOLDER"""


def load() -> None:
    pass


def shrink(step, named, batch) -> None:
    raise NotImplementedError
