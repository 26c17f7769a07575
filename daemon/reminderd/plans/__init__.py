"""When a reminder rings, and how that changes. Nothing here reads the database or the clock.

A `Version` says what is planned, and a `Record` says what has happened. Two functions do the rest:
`owed` gives the doses to come, and `replan` gives the next version. Any time of a reminder is called a dose
here, a chore's too.

Each dose has a serial number, which counts up from the reminder's first and is never used twice. A change
gives the numbers that have not come yet new times. That is why it can neither repeat a dose nor lose one.

Read `version`, `record` and `owed` first, and then `changes` and `replan`. The other modules serve `replan`.
"""
