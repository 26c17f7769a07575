"""The messages about a pause of all medicines, as for a stay in hospital."""

from collections.abc import Sequence

from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.medicines import cabinet
from reminderd.store.tables import Reminder
from reminderd.views import medicine_list, wording

MOST_LISTED = 25  # Each has three buttons, and Telegram allows 100.


def lines(actor: Actor, found: Sequence[Reminder]) -> list[str]:
    listed = [
        f"💊 {shorten(wording.title(one), 60)} · {shorten(medicine_list.times_of(actor, one), 80)}"
        for one in found[:MOST_LISTED]
    ]
    return [
        *wording.whose(actor),
        *listed,
        *wording.more_reminders(actor.translator, len(found) - MOST_LISTED),
        *wording.partial(actor),
    ]


def weekly_question(author: Actor, paused: Sequence[Reminder]) -> Message:
    say = author.translator.say
    heading = say("⏸ These medicines are still paused, and do not ring. Does that still hold?")
    keys = [
        Button(say("Keep them paused"), "/paused keep"),
        Button(say("Resume…"), f"/paused list {paused[0].id}"),
    ]
    return Message("\n".join([heading, *lines(author, paused)]), [keys], paused[0].origin.get("topic"))


def review(actor: Actor, paused: Sequence[Reminder]) -> Message:
    """Returns the paused medicines, each with buttons to resume, change or stop it."""
    say = actor.translator.say
    heading = say("These are paused. Check them against your latest list, then resume, change or stop each.")
    keys = [
        [
            Button(f"▶️ {shorten(cabinet.name_of(one), 20)}", f"/paused resume {one.id}"),
            Button(say("Change"), f"/paused change {one.id}"),
            Button(say("Stop"), f"/paused stop {one.id}"),
        ]
        for one in paused[:MOST_LISTED]
    ]
    return Message("\n".join([heading, *lines(actor, paused)]), keys)
