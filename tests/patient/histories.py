"""`make histories`: lives many histories, and prints each that breaks a rule."""

import argparse
import gc
import logging
import sys
import time
import traceback
from itertools import count

from tests.patient.cabinet import Cabinet
from tests.patient.chat import remember_all_phrases
from tests.patient.family import Family
from tests.patient.household import Household
from tests.patient.machine import History, run

A_SEED = 50  # Histories.
HOUSEHOLDS = 4  # For each seed. The first is always the plainest.
CABINETS = 4  # Likewise.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("first_seed", type=int, help=f"each seed gives up to {A_SEED} histories")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    remember_all_phrases()
    gc.freeze()
    tally, failures, household_failures, cabinet_failures = History.tally, 0, 0, 0
    for seed in count(options.first_seed):
        if (left := options.count - tally["histories"] - failures) <= 0:
            break
        failures += not _holds(History, seed, min(A_SEED, left))
        household_failures += not _holds(Household, seed, HOUSEHOLDS)
        cabinet_failures += not _holds(Cabinet, seed, CABINETS)
        household_failures += not _holds(Family, seed, HOUSEHOLDS)
        print(
            f"Seed {seed}: so far {tally['histories']} histories ({len(History.distinct)} distinct), "
            f"{tally['steps']} steps, {tally['rings']} rings, {failures} failures, "
            f"{Household.tally['histories']} households and {household_failures} failures, "
            f"{Cabinet.tally['histories']} cabinets and {cabinet_failures} failures, "
            f"{time.process_time():.0f} s of CPU",
            flush=True,
        )
    for kind in (History, Household, Cabinet, Family):
        print(f"{kind.__name__}:", ", ".join(f"{name} {n}" for name, n in sorted(kind.tally.items())))
    return bool(failures or household_failures or cabinet_failures)


def _holds(kind, seed, histories):
    try:
        run(kind, seed, histories)
    except Exception as error:
        traceback.print_exception(error, limit=-1, file=sys.stdout)
        return False
    return True


if __name__ == "__main__":
    sys.exit(main())
