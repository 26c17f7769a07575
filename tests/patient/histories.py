"""`make histories`: lives many histories, and prints each that breaks a rule."""

import argparse
import gc
import logging
import sys
import time
import traceback
from collections import Counter
from itertools import count

from tests.patient.cabinet import Cabinet
from tests.patient.chat import remember_all_phrases
from tests.patient.family import Family
from tests.patient.household import Household
from tests.patient.machine import History, run

MACHINES = History, Household, Cabinet, Family
A_SEED = 50  # Histories of one plan.
OF_THE_OTHERS = 4  # For each seed. The first is always the plainest.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("first_seed", type=int, help=f"each seed gives up to {A_SEED} histories")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    remember_all_phrases()
    gc.freeze()
    failures = Counter()
    for seed in count(options.first_seed):
        if (left := options.count - History.tally["histories"] - failures[History]) <= 0:
            break
        for kind in MACHINES:
            failures[kind] += not _holds(kind, seed, min(A_SEED, left) if kind is History else OF_THE_OTHERS)
        so_far = (f"{kind.__name__} {kind.tally['histories']} ({failures[kind]} failed)" for kind in MACHINES)
        print(f"Seed {seed}: so far {', '.join(so_far)}, {time.process_time():.0f} s of CPU", flush=True)
    print(f"{len(History.distinct)} histories of one plan were distinct")
    for kind in MACHINES:
        print(f"{kind.__name__}:", ", ".join(f"{name} {n}" for name, n in sorted(kind.tally.items())))
    return any(failures.values())


def _holds(kind, seed, histories):
    try:
        run(kind, seed, histories)
    except Exception as error:
        traceback.print_exception(error, limit=-1, file=sys.stdout)
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
