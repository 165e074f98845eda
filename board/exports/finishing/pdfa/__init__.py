"""PLACEHOLDER"""


def load() -> None:
    pass


def conform(named, level, batch) -> None:
    raise NotImplementedError


def save_options(level):
    raise NotImplementedError
