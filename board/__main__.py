import sys

from ..supervisor.children import is_frozen, run_child_role


def main() -> None:
    # Children are this same program, and must not pay for the server's imports.
    run_child_role(sys.argv)

    if is_frozen():
        from ..supervisor import bundle

        bundle.die_with_loader()
        bundle.claim_folder()

    from .cli import tympan

    tympan(prog_name="tympan")


if __name__ == "__main__":
    main()
