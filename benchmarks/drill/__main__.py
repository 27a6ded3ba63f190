"""The service under faults and load, as real processes on loopback. Linux only.

python -m benchmarks.drill [PART...] --work DIR [--database sqlite|postgresql]

Run it from the repository's root. The parts are kills, upload, reads, million, overhead, quality, tiles,
load, evidence and damage; all run unless some are named, on both databases unless one is. Slides are
simulated and bundles tiny, so the figures are the service's own. DIR keeps the databases of `million` and
`quality` for the next run; delete it when the tables change. As root, PostgreSQL's own user must be able to
enter it. Exits with 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.drill import damage, evidence, kills, load, million, overhead, quality, reads, tiles, upload
from benchmarks.results import print_targets

PARTS = {"kills": kills, "upload": upload, "reads": reads, "million": million, "overhead": overhead}
PARTS |= {"quality": quality, "tiles": tiles, "load": load, "evidence": evidence, "damage": damage}
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--work", type=lambda text: Path(text).absolute(), required=True)
    parser.add_argument("--database", choices=DATABASES)
    parser.add_argument("--analyses", type=int, default=300)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--gigabytes", type=float, default=5)
    parser.add_argument("--stored", type=int, default=1_000_000)
    parser.add_argument("--reviewed", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=5, help="Of each way of reading")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"There is no part {unknown.pop()}. Choose from {', '.join(PARTS)}.")
    if options.analyses < options.kills + kills.CRASHES:
        parser.error("Give at least one analysis for each fault.")
    options.work.mkdir(parents=True, exist_ok=True)

    rows = []
    for part in options.parts or PARTS:
        # An upload's bytes never reach the database.
        usual = ["sqlite"] if part == "upload" else DATABASES
        for kind in [options.database] if options.database else usual:
            print(f"{part} on {DATABASES[kind]}", file=sys.stderr)
            rows += [(f"{DATABASES[kind]}: {name}", *rest) for name, *rest in PARTS[part].run(kind, options)]
    return print_targets(rows)


if __name__ == "__main__":
    sys.exit(main())
