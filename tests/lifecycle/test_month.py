"""March 2026 in New York, where the clocks go forward on the 8th. Every message received is asserted."""

from datetime import date, datetime, timedelta

import pytest

from tests.harness import NEW_YORK, at

NAGS = "Until Done, I will ask again after 15 minutes, up to 6 times."


class Month:
    """A person who takes their pills each morning at 08:05, unless the day's story says otherwise."""

    def __init__(self, bot):
        self.bot, self.heard, self.day = bot, 0, date(2026, 3, 1)
        bot.jump("2026-03-01 12:00")

    def on(self, day, pills=True):
        """Live through the ordinary days up to this one."""
        while self.day.day < day:
            self.day += timedelta(days=1)
            if pills or self.day.day < day:
                self.taps("08:05", self.hears("08:00", "⏰ pills"), "Done", f"✅ Done: {self.when('08:05')}")
        return self

    def when(self, clock, days=0):
        return f"{self.day + timedelta(days=days):%a, %b %-d} at {clock}"

    def hears(self, clock, text):
        """Exactly this has arrived since the last message, and at exactly this time."""
        self.bot.wait(f"{self.day} {clock}")
        new = self.bot.telegram.sent[self.heard :]
        arrivals = [(f"{datetime.fromtimestamp(each.date, NEW_YORK):%F %T}", each.original) for each in new]
        assert arrivals == [(f"{self.day} {clock}:00", text)]
        self.heard += 1
        return new[0]

    def says(self, clock, words, *lines, **details):
        self.bot.wait(f"{self.day} {clock}")
        self.bot.say(words, **details)
        return self.hears(clock, "\n".join(lines))

    def taps(self, clock, ring, label, outcome):
        self.bot.wait(f"{self.day} {clock}")
        assert self.bot.press(ring, label) == outcome
        assert ring.text.endswith(f"\n{outcome}")

    def does(self, clock, text):
        self.taps(clock, self.hears(clock, text), "Done", f"✅ Done: {self.when(clock)}")


@pytest.mark.slow
def test_a_month_of_medication_bills_and_household(bot):
    month = Month(bot)
    for week in (setting_up, a_course_across_the_clock_change, a_bad_week, a_trip, the_end_of_the_month):
        week(month)

    assert bot.wait("2026-03-31 23:59") == []
    assert len(bot.telegram.sent) == month.heard
    assert bot.telegram.refused == []
    assert bot.due() == [
        ("pills", "2026-04-01 08:00"),
        ("rent", "2026-04-30 09:00"),
        ("bins", "2026-04-07 19:00"),
    ]


def setting_up(month):
    month.says(
        "12:01",
        "pills every day at 8am, nag me until I do it",
        "✅ Reminder set: pills",
        "🔁 every day at 08:00",
        "🗓 Mon, Mar 2 at 08:00",
        NAGS,
        "💊 pills",
    )
    month.says(
        "12:02",
        "rent monthly on the 31st, warn me 2 days before",
        "✅ Reminder set: rent",
        "🔁 every month on the 31st (or the last day of a shorter month) at 09:00",
        "🗓 Tue, Mar 31 at 09:00",
        "🗓 Thu, Apr 30 at 09:00",
        "🗓 Sun, May 31 at 09:00",
        "🔔 Warning 2 days before",
    )
    month.says(
        "12:03",
        "bins every tuesday at 7pm",
        "✅ Reminder set: bins",
        "🔁 every Tuesday at 19:00",
        "🗓 Tue, Mar 3 at 19:00",
        "🗓 Tue, Mar 10 at 19:00",
        "🗓 Tue, Mar 17 at 19:00",
    )
    month.says("12:04", "dentist March 11 at 3pm", "✅ Reminder set: dentist", "🗓 Wed, Mar 11 at 15:00")

    bins = month.on(3).hears("19:00", "⏰ bins")
    month.taps("19:02", bins, "1 h", "💤 Snoozed until Tue, Mar 3 at 20:02")
    month.does("20:02", "⏰ bins")

    month.on(4).says("17:00", "add milk to my shopping list", "📝 Note saved: shopping", "milk")
    month.says(
        "17:01",
        "remind me of the shopping list on Friday at 10",
        "✅ Reminder set: the shopping list",
        "🗓 Fri, Mar 6 at 10:00",
        "📝 With the note shopping, as it stands then",
    )
    month.on(5).says("09:30", "add eggs to my shopping list", "📝 Note saved: shopping", "milk", "eggs")
    month.on(6).does("10:00", "⏰ the shopping list\n\nmilk\neggs")


def a_course_across_the_clock_change(month):
    """The doses stay 12 hours apart, while the pills stay at 08:00."""
    month.on(7).says(
        "10:00",
        "antibiotic every 12 hours for 2 days",
        "✅ Reminder set: antibiotic",
        "🔁 every 12 hours, 4 times",
        "🗓 Sat, Mar 7 at 22:00",
        "🗓 Sun, Mar 8 at 11:00",
        "🗓 Sun, Mar 8 at 23:00",
        "4 in all, ending Mon, Mar 9 at 11:00",
        "💊 antibiotic",
    )
    month.does("22:00", "⏰ antibiotic\n1 of 4")
    month.on(8).does("11:00", "⏰ antibiotic\n2 of 4")
    month.says(
        "22:30",
        "already took the antibiotic",
        "antibiotic",
        "The one due Sun, Mar 8 at 23:00:",
        "✅ Done: Sun, Mar 8 at 22:30",
        "Next: Mon, Mar 9 at 11:00",
    )
    month.on(9).does("11:00", "⏰ antibiotic\n4 of 4, the last")
    month.says("12:00", "move the dentist to Friday", "➡️ Moved: dentist", "🗓 Fri, Mar 13 at 15:00")
    month.on(10).does("19:00", "⏰ bins")


def a_bad_week(month):
    month.on(11, pills=False).hears("08:00", "⏰ pills")
    for clock in ("08:15", "08:30", "08:45", "09:00", "09:15"):
        month.hears(clock, "⏰ pills\nStill not done. It was due 08:00.")
    month.hears("09:30", "⏰ pills\nStill not done. It was due 08:00.\nThis is the last time I will ask.")
    month.says(
        "21:00",
        "did I take my pills today?",
        "pills",
        "The one due Wed, Mar 11 at 08:00:",
        "Not marked done",
    )

    month.on(13).hears("15:00", "⏰ dentist")
    today = month.on(14).says(
        "10:00",
        "/today",
        "Not marked done:",
        "▫️ #4 dentist (Fri, Mar 13 at 15:00)",
        "",
        "Sat, Mar 14",
        "✅ 08:00 pills · nags",
    )
    month.bot.press(today, "Clear these")
    assert today.text == "dentist\n⏭ Skipped"

    month.on(16, pills=False)
    month.bot.clock.now = at("2026-03-16 08:40")  # The power was out.
    month.bot.restart()
    late = month.hears("08:40", "⏰ pills\nThis is late: it was due Mon, Mar 16 at 08:00.")
    month.says(
        "08:41",
        "done",
        "pills",
        "The one due Mon, Mar 16 at 08:00:",
        "✅ Done: Mon, Mar 16 at 08:41",
        "Next: Tue, Mar 17 at 08:00",
        reply_to=late,
    )


def a_trip(month):
    month.on(17).says(
        "18:00", "hold everything until 9pm", "⏸ Holding all reminders until Tue, Mar 17 at 21:00."
    )
    month.does("21:00", "⏰ bins\nThis is late: it was due Tue, Mar 17 at 19:00.")
    month.on(18).says(
        "12:00", "power bill March 20 at 5pm", "✅ Reminder set: power bill", "🗓 Fri, Mar 20 at 17:00"
    )
    bill = month.on(20).hears("17:00", "⏰ power bill")
    month.says(
        "17:10", "tomorrow at 11", "power bill", "💤 Snoozed until Sat, Mar 21 at 11:00", reply_to=bill
    )
    month.on(21).does("11:00", "⏰ power bill")
    month.says(
        "12:00",
        "pause the bins until March 27",
        "⏸ Paused: bins",
        "🔁 every Tuesday at 19:00",
        "⏸ paused until Fri, Mar 27 at 00:00",
    )


def the_end_of_the_month(month):
    month.on(28).says(
        "12:00", "cancel everything", "🗑 Cancelled: pills", "", "🗑 Cancelled: rent", "", "🗑 Cancelled: bins"
    )
    month.says(
        "12:01",
        "undo",
        "Undone.",
        "",
        "↩️ Restored: pills",
        "🔁 every day at 08:00",
        f"🗓 {month.when('08:00', 1)}",
        NAGS,
        "",
        "↩️ Restored: rent",
        "🔁 every month on the 31st (or the last day of a shorter month) at 09:00",
        "🗓 Tue, Mar 31 at 09:00",
        "🗓 Thu, Apr 30 at 09:00",
        "🗓 Sun, May 31 at 09:00",
        "🔔 Warning 2 days before",
        "",
        "↩️ Restored: bins",
        "🔁 every Tuesday at 19:00",
        "🗓 Tue, Mar 31 at 19:00",
        "🗓 Tue, Apr 7 at 19:00",
        "🗓 Tue, Apr 14 at 19:00",
    )
    month.on(29).hears("09:00", "🔔 rent\nComing up: Tue, Mar 31 at 09:00.")
    month.on(31).does("09:00", "⏰ rent")
    month.does("19:00", "⏰ bins")
