import sys

from ..supervisor.children import run_child_role


def main() -> None:
    # Children are this same program, and must not pay for the server's imports.
    run_child_role(sys.argv)

    from .cli import tympan

    tympan(prog_name="tympan")


if __name__ == "__main__":
    main()
