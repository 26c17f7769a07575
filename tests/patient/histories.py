"""`make histories`: lives many histories, and prints each that breaks a rule."""

import argparse
import gc
import logging
import sys
import time
import traceback
from functools import cache
from itertools import count

from reminderd.when.grammar import phrases
from tests.patient.machine import History, run

A_SEED = 50  # Histories.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("first_seed", type=int, help=f"each seed gives up to {A_SEED} histories")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    _remember_all_phrases()
    gc.freeze()
    tally, failures = History.tally, 0
    for seed in count(options.first_seed):
        if (left := options.count - tally["histories"] - failures) <= 0:
            break
        try:
            run(seed, min(A_SEED, left))
        except Exception as error:
            failures += 1
            traceback.print_exception(error, limit=-1, file=sys.stdout)
        print(
            f"Seed {seed}: so far {tally['histories']} histories ({len(History.distinct)} distinct), "
            f"{tally['steps']} steps, {tally['rings']} rings, {failures} failures, "
            f"{time.process_time():.0f} s of CPU",
            flush=True,
        )
    print(", ".join(f"{name} {n}" for name, n in sorted(tally.items())))
    return bool(failures)


def _remember_all_phrases():
    """Finding a text's phrases is pure and slow, and histories say the same things again and again."""
    phrases._scan = cache(phrases._scan)


if __name__ == "__main__":
    sys.exit(main())
