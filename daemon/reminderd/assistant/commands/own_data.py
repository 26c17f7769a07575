"""The commands that hand over or erase a user's data: /export, /import and /forget."""

from reminderd.actions.accounts import Forget
from reminderd.assistant import questions
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.messages import Button
from reminderd.text.language import Refusal
from reminderd.transfer import spreadsheet_export
from reminderd.transfer.lines_export import export_user, log_damage, scope_of


def export(actor: Actor) -> Reply:
    if not (lines := [line.rstrip("\n") for line in export_user(actor.session, actor.user, actor.chat)]):
        raise Refusal("There is nothing to export.")
    say = actor.translator.say
    others = [
        Button(say("As a calendar"), "/export calendar"),
        Button(say("As a spreadsheet"), "/export csv"),
    ]
    return Reply("\n".join([*lines, ""]), [others], file_name="reminders.jsonl", is_page=True)


def export_calendar(actor: Actor) -> Reply:
    from reminderd.transfer import calendar_export  # icalendar is slow to import.

    scope = scope_of(actor.user, actor.chat)
    chunks = calendar_export.export_calendar(actor.session, actor.now, log_damage, **scope)
    return Reply(b"".join(chunks).decode(), file_name="reminders.ics", is_page=True)


def export_spreadsheet(actor: Actor) -> Reply:
    scope = scope_of(actor.user, actor.chat)
    lines = spreadsheet_export.export_spreadsheet(actor.session, actor.now, log_damage, **scope)
    return Reply("".join(lines), file_name="reminders.csv", is_page=True)


def how_to_import(actor: Actor) -> Reply:
    words = actor.translator.say(
        "Send me a calendar (.ics), a spreadsheet (.csv) with columns such as Task and When, "
        "a zip file of those, or the file that /export gave you."
    )
    return Reply(words, is_page=True)


def forget(actor: Actor, turn: str = "") -> Reply:
    translator = actor.translator
    if not turn:
        warning = translator.say(
            "This deletes all your reminders, notes, settings and history, in every chat. "
            "It cannot be undone; /export gives you a copy first."
        )
        confirm = Button(translator.say("Delete all my data"), f"/forget {actor.message.id}")
        return Reply(warning, [[confirm], [Button(translator.say("Keep it"), "/list")]], is_page=True)
    asked = actor.earlier_turn(int(turn))
    if asked.user_id != actor.user.id:
        raise Refusal("That question was for someone else.")
    if asked.text.strip().casefold() != "/forget" or actor.now - asked.sent_at > questions.OPEN_FOR:
        raise Refusal("That question is no longer open.")
    return Reply(intents=[Forget()], erased=True)
