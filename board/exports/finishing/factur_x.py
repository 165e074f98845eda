"""PLACEHOLDER"""


def load() -> None:
    pass


def embed(step, named, batch) -> None:
    raise NotImplementedError
