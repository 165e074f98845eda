"""PLACEHOLDER"""


class Tags:
    def __init__(self, source) -> None:
        pass


def copy_tags(target, parts) -> None:
    pass
