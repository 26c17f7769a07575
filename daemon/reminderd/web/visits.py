"""One request of a user who is signed in: whose reminders it is about, its links, and its page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from math import ceil
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import urlencode
from uuid import uuid4

import jinja2

from reminderd.care import linking
from reminderd.core import permissions
from reminderd.core.actor import Actor, name_of
from reminderd.core.intents import Intent
from reminderd.core.messages import Message, shorten
from reminderd.core.permissions import Action
from reminderd.store import medicines
from reminderd.store.tables import Link, Reminder
from reminderd.text.language import Refusal, Translator
from reminderd.views import wording
from reminderd.views.reports import Report

T = TypeVar("T")
PAGE = 40
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("reminderd.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["shorten"] = shorten


@dataclass(frozen=True)
class Change:
    """What a form asks for. It becomes a turn."""

    intents: Sequence[Intent] | None = None  # With None, the text is read.
    text: str = "/app"
    is_typed: bool = False  # It is part of the conversation, so the chat gets its reply too.


class Download(NamedTuple):
    name: str
    content: bytes | Report  # A report is still to be drawn.


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: Sequence[T]
    number: int
    count: int


@dataclass(frozen=True)
class Visit:
    actor: Actor  # Its `person` is whom the user has switched to.
    base: str  # The path at which the browser finds the pages.
    path: str  # The rest of this page's.
    query: Mapping[str, str]
    token: str
    key: str = field(default_factory=lambda: uuid4().hex)  # Tells its forms from those of any other page.
    link: Link | None = None

    def switched(self) -> "Visit":
        """Returns the visit on behalf of the person whom its address names, if it names one."""
        link = linking.cared_for(self.actor, self.number("for")) if "for" in self.query else None
        if name := None if link else self.query.get("dependant"):
            is_known = name in medicines.dependants(self.actor.session, self.actor.chat.id)
            return replace(self, actor=replace(self.actor, dependant=name if is_known else None))
        return replace(self, actor=replace(self.actor, person=link.person), link=link) if link else self

    @property
    def whose(self) -> dict[str, object]:
        """The fields of an address that say whom the user has switched to."""
        return {"for": self.link and self.link.id, "dependant": self.actor.dependant}

    def number(self, name: str) -> int:
        return int(text) if re.fullmatch("[0-9]{1,10}", text := self.query.get(name, "")) else 0

    def reminder(self) -> Reminder:
        """Returns the reminder that the address names. It must be that of the person who is shown."""
        found = self.actor.reminder(self.number("id"))
        if self.actor.about(found).person is not self.actor.person:
            raise Refusal("There is no reminder #{id} in this chat.", id=found.id)
        return found

    def may(self, action: str, reminder: Reminder) -> bool:
        return not reminder.cancelled_at and permissions.allows(self.actor, Action[action], reminder)

    def may_count(self, reminder: Reminder | None) -> bool:
        """Returns whether the user may give limits and a stock to a medicine, or with None to a new one."""
        return self.may("STOCK", reminder) if reminder else not self.link or self.link.may_manage

    def paged(self, items: Sequence[T]) -> Paged[T]:
        count = max(1, ceil(len(items) / PAGE))
        number = min(max(self.number("page"), 1), count)
        return Paged(items[(number - 1) * PAGE : number * PAGE], number, count)

    def url(self, path: str = "", **query: object) -> str:
        """Returns the address of a page about the same person."""
        kept = {name: value for name, value in (self.whose | query).items() if value}
        return f"{self.base}{path}{'?' if kept else ''}{urlencode(kept)}"

    def here(self, **query: object) -> str:
        return self.url(
            self.path, **{**self.query, **dict.fromkeys(["turn", "id", "row", "kind", "ending"]), **query}
        )

    def page(self, template: str, since: datetime | None = None, **values: object) -> str:
        """Renders a page. One that shows the record has it `since` some time."""
        links = linking.links_as(self.actor, carer=True)
        people = {
            link.id: name_of(link.person)
            for link in links
            if not link.suspended and link.person.allowed is not False
        }
        return render(
            template,
            self.actor.translator,
            self.base,
            visit=self,
            people=people,
            dependants=medicines.dependants(self.actor.session, self.actor.chat.id),
            reply=self._reply(),
            partial=wording.partial(self.actor, since, with_chores=template in ("today", "reminders")),
            **values,
        )

    def _reply(self) -> Message | None:
        """Returns the answer to the form that led here."""
        try:
            turn, say = self.actor.earlier_turn(self.number("turn")), self.actor.translator.say
        except Refusal:
            return None
        if "answer" in turn.details:
            return Message.from_json(turn.details["answer"])
        if turn.handled_at:
            return Message(say("I have answered in our chat."))
        return Message(say("I am still working on that. Load this page again in a moment."))


def render(template: str, translator: Translator, base: str, **values: object) -> str:
    return TEMPLATES.get_template(f"{template}.html").render(
        say=translator.say, plural=translator.plural, translator=translator, base=base, **values
    )
