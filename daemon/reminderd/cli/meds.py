"""`reminderd meds`."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Annotated

import typer

from reminderd.cli.admin import Admin, AsJson, as_admin, telegram_id_or_zero
from reminderd.cli.output import escape_controls, print_array, tell
from reminderd.medicines import supply
from reminderd.store import medicines, occurrences
from reminderd.store.shapes import Json
from reminderd.store.tables import Medicine, Reminder
from reminderd.transfer import records
from reminderd.views import medicine_list, plan_changes


def list_medicines(
    json: AsJson = False,
    chat: Annotated[
        int | None,
        typer.Option(metavar="ID", callback=telegram_id_or_zero, help="Only this chat's. 0 is the terminal."),
    ] = None,
) -> None:
    """List the medicines, with their amounts, times, last changes, limits and stock."""
    with as_admin() as admin:
        found = list(medicines.all_reminders(admin.session))
        if chat is not None:
            known = admin.find_chat(chat)
            found = [reminder for reminder in found if known and reminder.chat_id == known.id]
        if json:
            running = medicine_list.in_use(found)
            print_array(_record(admin, medicine, own) for medicine, own in running.items())
        elif found:
            print("\n".join(map(escape_controls, _lines(admin, found))))
        else:
            tell("No medicines found.")


def _lines(admin: Admin, found: list[Reminder]) -> Iterator[str]:
    def owner(reminder: Reminder) -> tuple[int, int]:
        return reminder.chat_id, reminder.user_id

    for _, group in groupby(sorted(found, key=owner), owner):
        own = list(group)
        actor = admin.actor(own[0].user, own[0].chat)
        yield f"User {actor.user.id} in chat {actor.chat.external_id}"
        yield from (*medicine_list.listing(actor, own).text.splitlines(), "")


def _record(admin: Admin, medicine: Medicine, own: list[Reminder]) -> Json:
    def stocks() -> Iterator[Json]:
        for stock in medicines.stocks_of(admin.session, medicine):
            ahead = supply.forecast(admin.session, stock, admin.now)
            runs_out = ahead.runs_out and records.iso(ahead.runs_out, records.display_zone(own[0].timezone))
            yield {
                "left": ahead.left,
                "unit": stock.unit or None,
                "strength": stock.strength,
                "runs_out": runs_out,
            }

    actor = admin.actor(medicine.user, medicine.chat)
    changes = sorted((told, each.id) for each in own for told in plan_changes.changes_of(actor, each))
    return {
        "name": medicine.name,
        "for": medicine.dependant or None,
        "other_names": medicine.other_names,
        "user_id": medicine.user_id,
        "chat_id": medicine.chat.external_id,
        "ceiling": medicine.ceiling,
        "since": records.iso(min(each.created_at for each in own), actor.zone),
        "changes": [
            {"at": records.iso(at, actor.zone), "reminder_id": key, "change": words}
            for (at, words), key in changes
        ],
        "stocks": list(stocks()),
        "reminders": [
            records.summary(each, partial(occurrences.live_of, admin.session, each)) for each in own
        ],
    }
