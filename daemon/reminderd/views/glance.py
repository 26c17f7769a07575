"""A person's day at a glance, for their carer."""

from dataclasses import replace
from itertools import islice

from reminderd.care import linking
from reminderd.core import doses, sharing
from reminderd.core.actor import Actor
from reminderd.core.messages import Button, Message, shorten
from reminderd.medicines import cabinet
from reminderd.store import occurrences, reminders
from reminderd.store.tables import Link, Occurrence
from reminderd.views import days, history, medicines, wording
from reminderd.when.amounts import with_amount

MOST_LINES = 60
WIDTH = 60


def today(carer: Actor, link: Link) -> Message:
    """Returns what became of each shared time today, what is to come, what is paused and what runs low."""
    carer = replace(carer, person=link.person)
    translator, say, found = carer.translator, carer.translator.say, linking.shared_through(carer, link)
    start, end = days.edges(carer, carer.today, carer.today)
    recorded = occurrences.of_reminders(carer.session, [each.id for each in found], start, end)
    rows = [row for row in recorded if doses.is_dose(row, carer.now)]
    running = [each for each in found if each.status in reminders.UNFINISHED]
    ahead = [
        (ring.at, with_amount(each.text, ring.amount))
        for each in running
        for ring in islice(days.rings(carer, each, start, end), MOST_LINES)
    ]
    ahead += [(row.ring_at, wording.dose(row)) for row in recorded if row not in rows and row.ring_at]
    timed = [(row.due_at, _line(carer, row)) for row in rows]
    timed += [(at, f"• {translator.clock(at)} {shorten(text, WIDTH)}") for at, text in ahead]
    lines = [line for _, line in sorted(timed, key=lambda pair: pair[0])]
    lines += [
        f"⏸ {wording.short(each, WIDTH)} · {wording.pause(carer, each)}" for each in running if each.is_paused
    ]
    stocks = {stock: each for each in running for stock in cabinet.stocks_seen(carer, each)}
    low = [stock for stock, each in stocks.items() if medicines.stock_warning(carer, each, stock.id)]
    owed = [
        row for row in rows if sharing.is_own_medicine(row.reminder) and not doses.is_as_needed(row.reminder)
    ]
    total = [" · ".join(history.counts(carer, owed))] if owed else []
    blocks = [
        [*wording.whose(carer), f"📋 {translator.date(carer.today)}", *total],
        lines[:MOST_LINES] or [say("Nothing that you can see is due.")],
        wording.more_reminders(translator, len(lines) - MOST_LINES),
        [" · ".join(medicines.stock_lines(carer, stock)[1:]) for stock in low],
        wording.partial(carer, start),
    ]
    start_it = Button(say("Send this every evening"), f"/care daily {link.id}")
    stop_it = Button(say("Stop sending this"), f"/care daily off {link.id}")
    keys = [*history.buttons(carer, rows), [stop_it if link.glance_at else start_it]]
    return Message("\n\n".join("\n".join(block) for block in blocks if block), keys)


def _line(carer: Actor, row: Occurrence) -> str:
    """Returns the dose's line of /history, with its name in place of its day."""
    translator = carer.translator
    what = f"{translator.clock(row.due_at)} {shorten(wording.dose(row), WIDTH)}"
    return history.line(carer, row, what)
