import signal
import sys
import tempfile
from pathlib import Path

import click

from tests.servers import Server
from tympan.supervisor.system import adopt_orphans

from . import growth
from .stage import Stage
from .storm import CHECKS, Plan, Storm

SETTINGS = {"export_slots": 2, "export_timeout": 10}


def _number(name, default, least, text):
    return click.option(name, type=click.IntRange(least), default=default, help=text)


@click.command(context_settings={"show_default": True})
@_number("--jobs", 5000, 1, "Jobs to ask for.")
@_number("--kills", 100, 0, "Times to kill -9 the server.")
@_number("--stretch", 2000, 0, "How many of the jobs run in one stretch without a restart.")
@_number("--owners", 4, 1, "Users whom the jobs belong to.")
@_number("--clients", 5, 1, "Jobs that are asked for at once.")
@_number("--seed", 1, 0, "Decides the jobs, the faults and the moments.")
@click.option("--minutes", default=90.0, help="After this long, stop asking and do the checks.")
@click.option("--set", "extra", multiple=True, metavar="NAME=VALUE", help="A server setting.")
def main(owners, extra, **counts):
    """Put a server of its own through a storm of jobs and faults, and check what is left.

    Exits 0 if every check holds, 1 if one fails, and 3 if they hold but the soak was cut short.
    """
    plan = Plan(**counts)
    if plan.stretch > plan.jobs:
        raise click.UsageError("--stretch cannot be more than --jobs.")
    if not adopt_orphans():
        raise click.UsageError("The soak needs Linux, to keep sight of orphans.")
    pairs = (setting.partition("=") for setting in extra)
    settings = SETTINGS | {name.replace("-", "_"): value for name, _, value in pairs}
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        try:
            stage = Stage(Server(Path(folder), **settings), owners)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint="--set") from None
        storm = Storm(stage, plan)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: storm.cut_short.set())
        with storm.running():
            storm.blow()
            storm.check()
    report(storm)
    sys.exit(1 if stage.faults else 3 if storm.cut_short.is_set() else 0)


def report(storm):
    stage, plan, watch = storm.stage, storm.plan, storm.watch
    print(
        f"{len(storm.finished)} of {plan.jobs} jobs and {stage.kills} of {plan.kills} kills"
        f" in {storm.seconds:.0f} s, with seed {plan.seed}\n"
    )
    counts = {
        "jobs in the ledger": len(storm.final),
        **dict(sorted(storm.outcomes().items())),
        **dict(sorted(stage.tally.items())),
        "results opened": storm.results.opened,
        "events followed": len(storm.events),
        **{f"{name} at once, at most": most for name, most in watch.most.items()},
        "ms that a process was seen to outlive its server": round(watch.longest_stray * 1000),
    }
    for name, count in counts.items():
        print(f"{count:7}  {name}")
    if storm.has_samples:
        print(f"\nMedians in each quarter of the stretch, of {len(storm.samples)} samples:")
        for name, medians in growth.quarters(storm.samples).items():
            print("".join(f"{value:7.1f}" for value in medians), "", name)
    print()
    for check, title in CHECKS.items():
        faults = stage.faults.get(check, [])
        unmeasured = check == "growth" and not storm.has_samples
        print(f"{'FAILED' if faults else 'not run' if unmeasured else 'ok':7}  {title}")
        for message in faults[:10]:
            print(f"         - {message}")


if __name__ == "__main__":
    main()
