"""PLACEHOLDER"""


def load() -> None:
    pass


def draw(step, named, batch) -> None:
    raise NotImplementedError
