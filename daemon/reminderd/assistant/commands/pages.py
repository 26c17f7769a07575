"""The commands that show something: help, lists and one reminder."""

from dataclasses import replace
from datetime import timedelta

from reminderd.actions.preferences import PREFERENCES
from reminderd.assistant.commands import targets, times
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.store import upkeep
from reminderd.text.language import Refusal, Translator
from reminderd.views import lists


def menu(translator: Translator) -> dict[str, str]:
    return {
        "remind": translator.say("Set a reminder"),
        "list": translator.say("All reminders, with buttons to change them"),
        "today": translator.say("What is due today"),
        "week": translator.say("The next seven days"),
        "find": translator.say("Find reminders by their words"),
        "history": translator.say("What was taken, skipped or not marked"),
        "report": translator.say("A chart and a file of your doses"),
        "stock": translator.say("How much of each medicine is left"),
        "care": translator.say("Link with a carer, or with someone you look after"),
        "undo": translator.say("Take back the last change"),
        "notes": translator.say("Notes and lists"),
        "timezone": translator.say("Show or set your time zone"),
        "settings": translator.say("Language, default times and quiet hours"),
        "import": translator.say("Bring reminders from another app"),
        "export": translator.say("Get your data as a file"),
        "forget": translator.say("Delete all your data"),
        "help": translator.say("What you can say"),
    }


def start(actor: Actor) -> Reply:
    translator = actor.translator
    notice = translator.say("I am not a medical device, and I give no medical advice.")
    if actor.chat.is_group:
        greeting = translator.say(
            "Hello! Anyone here can set a reminder: /remind bins out every Tuesday at 8pm\n\n"
            "Reply to any message with /remind tomorrow to be pointed back to it, and reply to me to "
            "change something. In Telegram's privacy mode I see only commands and replies to me. "
            "Either way I ignore all other talk."
        )
        return Reply(f"{greeting}{_group_hint(actor)}\n\n{notice}", is_page=True)
    greeting = translator.say(
        "Hello! Tell me what to remind you of, and when:\nremind me about the dentist in 3 days"
    )
    how = translator.say("To change it: /timezone Tokyo. For more: /help")
    return Reply(f"{greeting}\n\n{PREFERENCES['timezone'].describe(actor)}\n{how}\n\n{notice}", is_page=True)


def help_(actor: Actor) -> Reply:
    examples = (
        "dentist tomorrow at 3pm\npills every day at 8am, nag me until I do it\n"
        "flight Friday 6pm, warn me a day before\nmove the dentist to Friday\nskip the next pills\n"
        "pause the pills until Monday\ncancel the dentist\ndone\nsnooze 1h\ndid I take my pills?\n"
        "taken at 8:15\nibuprofen as needed, at most every 6 hours\n30 ramipril left\n"
        "what's on this week?\n"
        "add milk to my shopping list"
    )
    commands = "\n".join(f"/{name} – {purpose}" for name, purpose in menu(actor.translator).items())
    heading = actor.translator.say("Things you can say:")
    return Reply(f"{heading}\n{examples}\n\n{commands}{_http_hint(actor)}{_group_hint(actor)}", is_page=True)


def _http_hint(actor: Actor) -> str:
    if actor.chat.is_group or not actor.settings.http:
        return ""
    return "\n\n" + actor.translator.say(
        "/calendar shows your reminders in a calendar app, and /token lets a script write to me."
    )


def _group_hint(actor: Actor) -> str:
    """Teaches /remind@bot. In privacy mode a bare command reaches only the bot that wrote last."""
    if not (actor.chat.is_group and (name := upkeep.system_value(actor.session, "bot name"))):
        return ""
    return "\n\n" + actor.translator.say(
        "Add my name to be sure that a command reaches me: /remind@{name} bins out at 8pm", name=name
    )


def listing(actor: Actor, page: str = "1") -> Reply:
    return Reply.page(lists.listing(actor, int(page)))


def today(actor: Actor) -> Reply:
    return Reply.page(lists.today(actor))


def on_day(actor: Actor, day: str) -> Reply:
    within = times.stretch(actor, day)
    if within.is_whole_days:
        return Reply.page(lists.on_days(actor, within.first_day, within.last_day))
    return Reply.page(lists.between(actor, within.start, within.end))


def week(actor: Actor) -> Reply:
    return Reply.page(lists.on_days(actor, actor.today, actor.today + timedelta(days=6)))


def whats_next(actor: Actor) -> Reply:
    return Reply.page(lists.whats_next(actor))


def overdue(actor: Actor) -> Reply:
    return Reply.page(lists.overdue(actor))


def find(actor: Actor, words: str = "") -> Reply:
    if not words:
        raise Refusal("Say what to look for, like: /find dentist")
    return Reply.page(lists.find(actor, words))


def show(actor: Actor, which: str = "") -> Reply:
    reminder, *others = targets.matching(actor, which)
    if others:
        return replace(targets.ask_which(actor, [reminder, *others], "/show"), asks=False, is_page=True)
    return replace(Reply.page(lists.details(actor, reminder)), about=reminder.id)
