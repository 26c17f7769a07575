"""What a person and a carer are shown of their link, and of what is shared through it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice

from reminderd.actions import accounts
from reminderd.care import linking, watching
from reminderd.care.watching import News
from reminderd.core import doses, events, rounds, timing
from reminderd.core.actor import Actor, name_of
from reminderd.core.messages import Button, Message, shorten
from reminderd.medicines import cabinet
from reminderd.store import links, occurrences, reminders
from reminderd.store.tables import (
    Cause,
    Invitation,
    InvitationKind,
    Link,
    Occurrence,
    Outgoing,
    Reminder,
    Turn,
)
from reminderd.views import rounds as round_views
from reminderd.views import wording
from reminderd.views.rounds import Entry

WIDTH = 60
DOSE_WIDTH = 200
MOST_LISTED = 15
MOST_TIMES = 8


def overview(actor: Actor) -> Message:
    say, blocks, buttons = actor.translator.say, [], []
    for link in (found := links.of_user(actor.session, actor.user.id)):
        shared = [f"#{reminder.id} {wording.short(reminder, WIDTH)}" for reminder in _current(actor, link)]
        lines = shared[:MOST_LISTED] or [say("Nothing is shared yet.")]
        agreed = [*(rights(actor, link) if link.shares_medicines else ()), *daily(actor, link)]
        blocks.append("\n".join([relation(actor, link), *agreed, *lines]))
        name = shorten(linking.other_of(actor, link), 30)
        label = say("End") if len(found) == 1 else say("End: {name}", name=name)
        buttons.append([Button(label, f"/care end {link.id}")])
        buttons += [[key] for key in _terms_buttons(actor, link, f" · {name}" if found[1:] else "")]
    if accounts.suspended_access(actor):
        buttons.append([Button(say("What I have to confirm"), "/restored")])
    how = say(
        "/care ask gives you a link for someone who will look after you.\n"
        "/care offer gives you a link for someone whom you will look after."
    )
    return Message("\n\n".join([*(blocks or [say("You are not linked with anyone.")]), how]), buttons)


def relation(actor: Actor, link: Link) -> str:
    say, name = actor.translator.say, linking.other_of(actor, link)
    if link.carer_id == actor.user.id and link.suspended:
        return say("⚠️ Your alerts about {name} are suspended until they confirm your link.", name=name)
    if link.carer_id == actor.user.id:
        return say("🤝 You look after {name}.", name=name)
    if link.suspended:
        return say("⚠️ {name} sees nothing and gets no alerts until you confirm your link.", name=name)
    words = say("🤝 {name} looks after you.", name=name)
    return f"{words}\n{_cannot_tell(actor, link)}" if _is_away(actor, link) else words


def rights(actor: Actor, link: Link) -> list[str]:
    """Returns what a link's terms let the carer do, in the same words for both of them."""
    say, names = actor.translator.say, {"carer": name_of(link.carer), "person": name_of(link.person)}
    if not link.shares_medicines:
        return [say("🤝 {carer} sees a medicine of {person}'s only if it is shared by name.", **names)]
    manages = say(
        "{carer} can manage them: add, change, pause and count. {person} is told each time.", **names
    )
    lines = [
        say("🤝 {person} shares their medicines with {carer}, present and future.", **names),
        manages
        if link.may_manage
        else say("{carer} can see them and mark doses, but not manage them.", **names),
    ]
    if not link.alert_seconds:
        return lines
    if actor.user.id == link.person_id and _is_away(actor, link):
        return [*lines, _cannot_tell(actor, link)]
    delay = actor.translator.duration(timedelta(seconds=link.alert_seconds))
    return [*lines, say("I will tell {carer} if a dose has no answer after {delay}.", delay=delay, **names)]


def terms_news(actor: Actor, link: Link) -> str:
    """Returns what either of the two is told once a link's terms have changed."""
    say, shared = actor.translator.say, [each for each in _current(actor, link) if each.medicine]
    names = ", ".join(dict.fromkeys(shorten(cabinet.name_of(each), WIDTH) for each in shared))
    lines = [say("Shared now: {names}", names=names) if names else say("No medicine is shared now.")]
    if link.shares_medicines and not link.alert_seconds and actor.user.id == link.person_id:
        lines.append(
            say("For alerts, say: tell {name} if I miss any of my medicines", name=name_of(link.carer))
        )
    return "\n".join([*rights(actor, link), *lines, say("Either of you can change this with /care.")])


def daily(actor: Actor, link: Link) -> list[str]:
    if not link.glance_at:
        return []
    words = actor.translator.say(
        "📋 {carer} gets a summary of {person}'s day, every day at {time} ({zone}).",
        carer=name_of(link.carer),
        person=name_of(link.person),
        time=actor.translator.clock(time.fromisoformat(link.glance_at)),
        zone=replace(actor, person=link.person).zone.key,
    )
    return [words]


def _terms_buttons(actor: Actor, link: Link, whose: str) -> Iterator[Button]:
    say, is_carer = actor.translator.say, link.carer_id == actor.user.id
    if link.shares_medicines:
        yield Button(say("Stop sharing medicines") + whose, f"/care unshare {link.id}")
    else:
        label = say("Ask to see all medicines") if is_carer else say("Share all medicines, with alerts")
        yield Button(label + whose, f"/care share {link.id}")
    if link.may_manage:
        yield Button(say("Stop the managing") + whose, f"/care unmanage {link.id}")
    else:
        label = say("Ask to manage medicines") if is_carer else say("Let them manage medicines")
        yield Button(label + whose, f"/care manage {link.id}")
    if is_carer:
        yield Button(say("Today at a glance") + whose, f"/care today {link.id}")


def reach_news(person: Actor, link: Link) -> str:
    """Returns what the person is told when their carer goes out of reach, or comes back."""
    if link.is_carer_away:
        return _cannot_tell(person, link)
    return person.translator.say(
        "🤝 I can reach {name} again, so their alerts are back on.", name=name_of(link.carer)
    )


def _is_away(actor: Actor, link: Link) -> bool:
    return not watching.can_be_told(actor.session, actor.settings, link.carer)


def _cannot_tell(person: Actor, link: Link) -> str:
    return person.translator.say(
        "⚠️ I cannot reach {name}, so they will not be told if a reminder has no answer.",
        name=name_of(link.carer),
    )


def link_news(actor: Actor, link: Link) -> str:
    """Returns what either of the two is told once a link has been made or ended."""
    say, name = actor.translator.say, linking.other_of(actor, link)
    if link.ended_at:
        return accounts.link_ended(actor.translator, name)
    if link.carer_id == actor.user.id:
        hint = say("Try: remind {name} to take the pills every day at 8pm", name=name)
    else:
        hint = say("To share a reminder, add to it: tell {name} if I miss it", name=name)
        hint += "\n" + say("For alerts, say: tell {name} if I miss any of my medicines", name=name)
    return "\n".join([relation(actor, link), hint, say("/care lists your links, and ends them.")])


def terms(actor: Actor) -> str:
    """Returns what a link shares. Both of them read it before there is one."""
    later = actor.translator.say(
        "Sharing all medicines, or letting the carer manage them, needs a further yes from the other."
    )
    now = actor.translator.say(
        "The carer sees only the reminders that are shared with them or that they set: each one's text, "
        "times, time zone, stock and whole record. They can mark its doses taken or skipped, and are told "
        "of a missed one if either of you asks. They can set reminders that ring in the other's chat, "
        "which the other is told of and can cancel. Nothing else is shared. "
        "Either of you can end this at any time with /care."
    )
    return f"{now} {later}"


def invitation(actor: Actor, opened: Invitation) -> Message:
    say, name = actor.translator.say, name_of(opened.user)
    asks = say("{name} asks you to be their carer.", name=name)
    offers = say("{name} offers to be your carer.", name=name)
    keys = [
        Button(say("Accept"), f"/care accept {opened.id}"),
        Button(say("Decline"), f"/care decline {opened.id}"),
    ]
    return Message(f"{asks if opened.kind == InvitationKind.ASK else offers}\n\n{terms(actor)}", [keys])


def sharing(actor: Actor, reminder: Reminder) -> Iterator[str]:
    """Yields who sees a reminder and who is alerted. A carer is not told of the others."""
    translator, say = actor.translator, actor.translator.say
    for share in links.shares_of(actor.session, reminder.id):
        name = name_of(share.link.carer)
        delay = translator.duration(timedelta(seconds=share.alert_seconds)) if share.alert_seconds else None
        if share.link.carer_id == actor.user.id and delay:
            yield say("🤝 I will tell you if it has no answer after {delay}.", delay=delay)
        elif reminder.user_id != actor.user.id:
            continue
        elif not delay:
            yield say("🤝 {name} can see this reminder, and gets no alerts.", name=name)
        elif _is_away(actor, share.link):
            yield _cannot_tell(actor, share.link)
        else:
            yield say("🤝 I will tell {name} if it has no answer after {delay}.", name=name, delay=delay)


def alert(carer: Actor, outgoing: Outgoing, news: News, rows: Sequence[Occurrence]) -> Message:
    """Returns what a carer is told of one occurrence, or of doses of one round."""
    carer, row = carer.about(rows[0].reminder), rows[0]
    say, fields = carer.translator.say, {"name": name_of(row.reminder.user), "when": _due(carer, row.due_at)}
    entries = [Entry(each, remarks=_remarks(carer, each, news), width=DOSE_WIDTH) for each in rows]
    if len(rows) > 1:
        heading = {
            News.DONE: say("✅ {name} has now taken these, due {when}:", **fields),
            News.SKIPPED: say("⏭ {name} skipped these, due {when}:", **fields),
            News.UNANSWERED: say("⚠️ {name} has not answered these, due {when}:", **fields),
        }[news]
        return Message(
            "\n".join([heading, *round_views.lines(entries)]), _round_buttons(carer, outgoing, rows)
        )
    fields["dose"], is_medicine = shorten(wording.dose(row), DOSE_WIDTH), doses.is_medicine(row.reminder)
    if news is News.SKIPPED:
        return Message(say("⏭ {name} skipped “{dose}”, due {when}.", **fields))
    if news is News.DONE:
        taken = say("✅ {name} has now taken “{dose}”, due {when}.", **fields)
        heading = taken if is_medicine else say("✅ {name} has now done “{dose}”, due {when}.", **fields)
        return Message("\n".join([heading, *entries[0].remarks]))
    heading = say("⚠️ {name} has not answered “{dose}”, due {when}.", **fields)
    which = f"{row.reminder_id}.{row.id}"
    keys = [
        Button(say("Taken") if is_medicine else say("Done"), f"/done {which}"),
        Button(say("Skipped"), f"/skip {which}"),
    ]
    return Message("\n".join([heading, *entries[0].remarks]), [keys])


def answered_alert(carer: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> Message:
    """Returns what the alert of a round becomes once the carer has pressed one of its buttons."""
    carer = carer.about(rows[0].reminder)
    name, when = name_of(rows[0].reminder.user), _due(carer, rows[0].due_at)
    heading = carer.translator.say("👤 {name}, due {when}:", name=name, when=when)
    entries = [round_views.as_it_stands(carer, row)._replace(width=round_views.WIDTH) for row in rows]
    keys = _round_buttons(carer, outgoing, rows) + round_views.undo(carer, outgoing, rows)
    return Message("\n".join([heading, *round_views.lines(entries)]), keys)


def _remarks(carer: Actor, row: Occurrence, news: News) -> list[str]:
    say = carer.translator.say
    if news is not News.UNANSWERED:
        return [wording.answer(carer, row)] if news is News.DONE else []
    if row.cause == Cause.LOST:
        return [say("My record of it was lost, so I have asked them.")]
    if not row.sent_at:
        return [say("It could not be delivered to them.")]
    return [say("They snoozed it.")] if row.answered_at else []


def _round_buttons(carer: Actor, outgoing: Outgoing, rows: Sequence[Occurrence]) -> list[list[Button]]:
    if not (left := rounds.unmarked(rows)):
        return []
    skip = round_views.skip_button(carer, outgoing, is_all=len(left) == len(rows))
    return [*round_views.buttons(carer, outgoing, left), [skip]]


def not_set(carer: Actor, asked: Turn, text: str) -> Message | None:
    """Tells a carer that a request which waited for the person has not become a reminder. None if it has."""
    say, fields = carer.translator.say, {"name": name_of(asked.user), "text": text}
    if (answer_id := asked.details.get("answered_in")) is None:
        return Message(say("⚠️ {name} has not answered me about “{text}”, so it is not set.", **fields))
    if any(event.link_ids for event in events.of_reminders(events.of_turn(carer.session, answer_id))):
        return None
    return Message(
        say("{name} has answered me about “{text}”. It is not shared with you, so please ask them.", **fields)
    )


def shared_list(carer: Actor, link: Link, span: tuple[datetime, datetime] | None = None) -> Message:
    """Returns the shared reminders, each with its next time, or with its times in a stretch."""
    carer, lines, keys = replace(carer, person=link.person), [], []
    for reminder in _current(carer, link):
        times = _times(carer, reminder, *span) if span else [reminder.due_at] if reminder.due_at else []
        if times or not span:
            shown = ", ".join(carer.translator.moment(at) for at in times[:MOST_TIMES])
            lines.append(f"#{reminder.id} {shorten(wording.title(reminder), WIDTH)} · {shown}".rstrip(" ·"))
            keys.append([Button(wording.short(reminder, 30), f"/show {reminder.id}")])
    note = wording.partial(carer, span and span[0], with_chores=True)
    more = wording.more_reminders(carer.translator, len(lines) - MOST_LISTED)
    lines, keys = lines[:MOST_LISTED], keys[:MOST_LISTED]
    nothing = carer.translator.say("Nothing that you can see is due.")
    return Message("\n".join([*wording.whose(carer), *(lines or [nothing]), "", *more, *note]).strip(), keys)


def _current(actor: Actor, link: Link) -> Sequence[Reminder]:
    return [one for one in linking.shared_through(actor, link) if one.status in reminders.UNFINISHED]


def _times(carer: Actor, reminder: Reminder, start: datetime, end: datetime) -> list[datetime]:
    rows = occurrences.of_reminders(carer.session, [reminder.id], start, end)
    coming = [] if reminder.is_paused else islice(timing.times_between(reminder, start, end), MOST_TIMES)
    return sorted([*(row.due_at for row in rows if doses.mark_of(row) is not doses.Mark.SKIPPED), *coming])


def _due(carer: Actor, due_at: datetime) -> str:
    """Returns a due time on the person's clock, which is named if it is not the carer's."""
    when = carer.translator.brief(due_at, carer.now)
    return when if carer.zone == replace(carer, person=None).zone else f"{when} ({carer.zone.key})"
