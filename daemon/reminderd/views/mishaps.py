"""What users are told when a dose could not ring, or the record has a hole."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from reminderd.actions import accounts
from reminderd.core.actor import Actor, name_of
from reminderd.core.messages import Button, Message, shorten
from reminderd.store import holes, links, occurrences
from reminderd.store.tables import Credential, CredentialKind, Hole, Link, Occurrence
from reminderd.views import history, wording

MOST_NAMED = 15


def unrung(author: Actor, row: Occurrence, following: datetime | None) -> Message:
    """Returns the notice that stands in for a ring. With no dose `following`, it was held."""
    say, which = author.translator.say, f"{row.reminder_id}.{row.id}"
    text = (
        say(
            "⚠️ I could not remind you in time of “{dose}”, due {when}. "
            "It does not ring now, since that would be too close to the one due {next}. What became of it?",
            dose=shorten(wording.dose(row), 200),
            when=author.translator.moment(row.due_at),
            next=author.translator.moment(following),
        )
        if following
        else f"{held(author, row)}\n💊 {shorten(wording.dose(row), 200)}"
    )
    keys = [
        [
            Button(say("Taken on time"), f"/mark {which} done"),
            Button(say("Taken just now"), f"/done {which}"),
        ],
        [Button(say("Skipped"), f"/mark {which} skipped")],
    ]
    return Message("\n".join([text, *earlier_missed(author, row)]), keys, row.reminder.origin.get("topic"))


def held(author: Actor, row: Occurrence) -> str:
    return author.translator.say(
        "⚠️ This was due {when}, during your hold. That is too long ago to ring now. What became of it?",
        when=author.translator.moment(row.due_at),
    )


def earlier_missed(author: Actor, row: Occurrence) -> list[str]:
    """Returns how many times before this one were never sent, unless its first ring has said so."""
    if row.sent_at or not row.missed:
        return []
    return [
        author.translator.plural("{n} earlier time was missed.", "{n} earlier times were missed.", row.missed)
    ]


def rang_early(author: Actor, row: Occurrence) -> Message:
    """Returns the notice, at its real time, of a time that has already rung under a wrong clock."""
    say, which = author.translator.say, f"{row.reminder_id}.{row.id}"
    text = say(
        "⚠️ “{dose}” is due {when}. It already rang earlier, when my clock was wrong, and is not marked.",
        dose=shorten(wording.dose(row), 200),
        when=author.translator.brief(row.due_at, author.now),
    )
    keys = [Button(say("Done"), f"/done {which}"), Button(say("Skip"), f"/skip {which}")]
    return Message(text, [keys], row.reminder.origin.get("topic"))


def hole(actor: Actor, found: Hole | None) -> list[str]:
    """Returns the warning for a hole that a limit, a stock or a ring reaches into, if there is one."""
    if found is None:
        return []
    start, end = (actor.translator.moment(edge) for edge in (found.start, found.end))
    words = actor.translator.say(
        "⚠️ Doses may be missing here: I have no record of what you told me from {start} to {end}.",
        start=start,
        end=end,
    )
    return [words]


def restored(actor: Actor) -> Message | None:
    """Returns what the last restore has lost, and all of it that waits for this chat's answer."""
    if (lost := holes.last_restore(actor.session)) is None:
        return None
    translator = actor.translator
    heading = translator.say(
        "⚠️ I was restored from a backup, and have lost all that happened from {start} to {end}. "
        "If you set, changed or logged anything then, please check /list and tell me again.",
        start=translator.moment(lost.start),
        end=translator.moment(lost.end),
    )
    cared_for = [
        translator.say("⚠️ Your alerts about {name} are suspended until they confirm your link.", name=name)
        for link in links.of_user(actor.session, actor.chat.external_id)
        if link.suspended and link.carer_id == actor.user.id
        for name in [name_of(link.person)]
    ]
    asking = questions(actor)
    return Message("\n\n".join(filter(None, [heading, *cared_for, asking.text])), asking.buttons)


def questions(actor: Actor, answered: Occurrence | None = None, *, is_confirmed: bool = False) -> Message:
    """Returns what a restore has left open in a chat, apart from what is being answered."""
    say, blocks, keys = actor.translator.say, [], list[Sequence[Button]]()
    if lost := [row for row in occurrences.lost_in(actor.session, actor.chat.id) if row is not answered]:
        lines = [
            f"▫️ {shorten(wording.dose(row), history.WIDTH)} · {actor.translator.moment(row.due_at)}"
            for row in lost[-history.MOST_BUTTONS :]
        ]
        if (more := len(lost) - len(lines)) > 0:
            lines.insert(0, actor.translator.plural("…{n} earlier", "…{n} earlier", more))
        asking = say("I do not know what became of these, so they will not ring:")
        how = say("Press ✅ for a dose that was taken, or ⏭ for one that was skipped.")
        blocks.append("\n".join([asking, *lines, how]))
        keys += history.buttons(actor, lost, "/restored")
    if not is_confirmed and (waiting := accounts.suspended_access(actor)):
        asking = say("You may have ended some of these since. They are off until you confirm them:")
        blocks.append("\n".join([asking, *_access(actor, waiting)]))
        keys.append([Button(say("Confirm"), "/restored confirm")])
    return Message("\n\n".join(blocks), keys)


def _access(actor: Actor, waiting: Sequence[Link | Credential]) -> Iterator[str]:
    say = actor.translator.say
    for row in waiting:
        if isinstance(row, Link):
            shares = links.all_shares(actor.session, row)[:MOST_NAMED]
            shared = ", ".join(shorten(share.reminder.text, 40) for share in shares)
            yield say(
                "• Your carer {name}, who sees: {shared} (to end that: /care)",
                name=name_of(row.carer),
                shared=shared or "–",
            )
            if row.may_manage:
                yield say("They can also manage your medicines, and will see any later ones.")
            elif row.shares_medicines:
                yield say("They will also see any later medicines.")
        elif row.kind == CredentialKind.TOKEN:
            yield say("• Your token (to end that: /token off)")
        elif row.kind == CredentialKind.FEED:
            yield say("• Your calendar address (to end that: /calendar off)")
        else:
            yield say("• A browser that is signed in (to end that: /app off)")
