"""What the commands that try a range of seeds have in common."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path


def seed_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--write", type=Path, metavar="OUT", help="save the failing ones as PDF")
    return parser


def save(folder, name, sheet):
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name.replace(' ', '-')}.pdf").write_bytes(sheet.pdf())


class Failures:
    """Examples of each kind of failure, and how often each trait of an invoice goes with it."""

    def __init__(self):
        self.examples = defaultdict(list)
        self.seen, self.failed = Counter(), defaultdict(Counter)

    def note(self, name, traits, faults):
        """`faults` has a description of each kind of failure, and is empty if there is none."""
        self.seen.update(traits)
        for kind, description in faults.items():
            self.examples[kind].append(f"{name}: {description}")
            self.failed[kind].update(traits)

    def print(self):
        for kind, examples in sorted(self.examples.items()):
            failed, seen = self.failed[kind], self.seen
            # The added 3 keeps a trait that came up once or twice from leading the list.
            worst = sorted(failed, key=lambda trait: -failed[trait] / (seen[trait] + 3))[:8]
            shares = ", ".join(f"{trait} {failed[trait]}/{seen[trait]}" for trait in worst)
            print(f"{kind}: {len(examples)}, most often with {shares}", *examples, sep="\n  ")
