"""Reads English times without Claude. A request passes through these steps, in order.

1. `labels` marks the parts of a medicine's label and any meals, and `directions` says them in plain words.
   `spelling` gives each time word one spelling.
2. `outlines` takes out the words of a plan, with `clauses`, `stages` and `rotations`.
3. `phrases` finds each time phrase, and gives what it says as `parts`.
4. `splitting` decides which phrases are the time, and which are the task's own words.
5. `leftovers` and `stray_words` look for time words that were not read, which get a question.
6. `resolve` places the parts on the calendar, with `moments`, `repeats`, `ends` and `plans`.

Callers start at `parser`, `answers`, `past`, `mentions` or `cells`. `results` defines what they get.
"""
