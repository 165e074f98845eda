"""PLACEHOLDER"""


def load() -> None:
    pass


def flatten(step, named, batch) -> None:
    raise NotImplementedError
