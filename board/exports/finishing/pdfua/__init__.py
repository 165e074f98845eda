"""PLACEHOLDER"""


def load() -> None:
    pass


def conform(named, batch) -> None:
    raise NotImplementedError
