"""What only shows something: help, lists, one reminder, and the answer to a question about reminders."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from reminderd.actions.preferences import PREFERENCES
from reminderd.core.actor import Actor
from reminderd.core.messages import Message
from reminderd.dialogue import questions
from reminderd.dialogue.reply import Reply
from reminderd.readers import which_reminder
from reminderd.readers.english.frames import Fallback, Frame
from reminderd.readers.english.references import Which
from reminderd.readers.handlers import times
from reminderd.readers.handlers.registry import handles
from reminderd.store import people, upkeep
from reminderd.store.tables import Reminder
from reminderd.text.language import Refusal, Translator
from reminderd.views import care, lists

PAGES: dict[str, Callable[[Actor], Message]] = {
    "today": lists.today,
    "week": lambda actor: lists.on_days(actor, actor.today, actor.today + timedelta(days=6)),
    "next": lists.whats_next,
    "overdue": lists.overdue,
    "settings": lists.settings,
}


def menu(translator: Translator) -> dict[str, str]:
    return {
        "remind": translator.say("Set a reminder"),
        "list": translator.say("All reminders, with buttons to change them"),
        "today": translator.say("What is due today"),
        "week": translator.say("The next seven days"),
        "app": translator.say("Your day and your medicines in a browser"),
        "find": translator.say("Find reminders by their words"),
        "history": translator.say("What was taken, skipped or not marked"),
        "report": translator.say("A chart and a file of your doses"),
        "meds": translator.say("Your medicines, with their amounts and times"),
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


@handles("other")
def greet(actor: Actor, frame: Frame) -> Reply:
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
    return Reply(f"{greeting}\n\n{show_zone(actor, frame).text}\n\n{notice}", is_page=True)


@handles("other")
def show_zone(actor: Actor, frame: Frame) -> Reply:
    how = actor.translator.say("To change it: /timezone Tokyo. For more: /help")
    return Reply(f"{PREFERENCES['timezone'].describe(actor)}\n{how}", is_page=True)


@handles("other")
def show_help(actor: Actor, frame: Frame) -> Reply:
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


@handles("show")
def show_page(actor: Actor, frame: Frame) -> Reply:
    return Reply.page(PAGES[frame.how](actor))


@handles("show")
def show_list(actor: Actor, frame: Frame) -> Reply:
    """Lists the reminders, or those of some days. For a person, it lists what they share."""
    period = times.period(actor, frame.day) if frame.day else None
    if link := which_reminder.link_of(actor):
        return Reply.page(care.shared_list(actor, link, period[:2] if period else None))
    if actor.dependant:
        found = which_reminder.listed(actor)
        return Reply.page(
            lists.between(actor, *period[:2], found) if period else lists.selection(actor, found)
        )
    if not period:
        return Reply.page(lists.listing(actor, int(frame.amount or 1)))
    if period.is_whole_days:
        return Reply.page(lists.on_days(actor, period.first_day, period.last_day))
    return Reply.page(lists.between(actor, period.start, period.end))


@handles("show")
def show(actor: Actor, frame: Frame) -> Reply:
    reminder, *others = which_reminder.find(actor, frame.which)
    if others:
        return replace(questions.ask_which(actor, [reminder, *others], "/show"), asks=False, is_page=True)
    return details(actor, reminder)


@handles("show")
def search(actor: Actor, frame: Frame) -> Reply:
    if not frame.text:
        raise Refusal("Say what to look for, like: /find dentist")
    return Reply.page(lists.find(actor, frame.text))


@handles("show")
def enquire(actor: Actor, frame: Frame) -> Reply | None:
    """Answers a question with the view that it asks for. None if it is not about reminders after all."""
    which, day, may_be_task = frame.which, frame.which.day, frame.fallback is Fallback.SET
    if frame.how == "overdue":
        return Reply.page(lists.overdue(actor)) if len(which.name) < 4 else None
    if may_be_task and (day or which.times) and (which.name or not day):  # "Find my passport tomorrow"
        return None
    if frame.how == "search" and which.name and not day:
        return Reply.page(lists.find(actor, which.topic))
    found = _asked_about(actor, frame)
    if which.name and not found:
        if frame.how == "perhaps":
            return None
        no_match = which_reminder.no_match(Which(which.topic))
        if may_be_task or not (day or which.says_reminder or frame.is_doubtful):
            raise no_match
        view = _view(actor, which)
        return replace(view, text=f"{actor.translator.explain(no_match)}\n\n{view.text}")
    if len(found) == 1 and which_reminder.due(actor, found, day):
        return details(actor, found[0])
    if found and not actor.person:
        edges = times.period(actor, day)[:2] if day else None
        return Reply.page(lists.between(actor, *edges, found) if edges else lists.selection(actor, found))
    return _view(actor, which) if day or found or frame.how != "perhaps" else None


def details(actor: Actor, reminder: Reminder) -> Reply:
    return Reply.page(lists.details(actor, reminder), about=reminder.id)


def _asked_about(actor: Actor, frame: Frame) -> list[Reminder]:
    which = frame.which
    if which.name or which.number is not None:
        listed = which_reminder.listed(actor, which_reminder.like(which.name, [which.number]))
        numbered = [one for one in listed if one.id == which.number]
        return numbered or which_reminder.with_name(which.name, listed)
    if which.day or frame.how == "perhaps" or not (which.times or frame.how == "repeats"):
        return []
    listed = which_reminder.listed(actor)
    if which.times:
        return which_reminder.due(actor, listed, "", which.times)
    return [reminder for reminder in listed if reminder.rule]


def _view(actor: Actor, which: Which) -> Reply:
    is_soonest = which.is_next and not (which.day or actor.person)
    return Reply.page(lists.whats_next(actor)) if is_soonest else show_list(actor, Frame(day=which.day))


def _http_hint(actor: Actor) -> str:
    if actor.chat.is_group or not actor.settings.http:
        return ""
    say = actor.translator.say
    others = say("/calendar shows your reminders in a calendar app, and /token lets a script write to me.")
    pages = say("/app shows your day, your medicines and your record in a browser.")
    return f"\n\n{pages}\n{others}" if actor.chat.channel == people.TELEGRAM else f"\n\n{pages}"


def _group_hint(actor: Actor) -> str:
    """Teaches /remind@bot. In privacy mode a bare command reaches only the bot that wrote last."""
    if not (actor.chat.is_group and (name := upkeep.system_value(actor.session, "bot name"))):
        return ""
    return "\n\n" + actor.translator.say(
        "Add my name to be sure that a command reaches me: /remind@{name} bins out at 8pm", name=name
    )
