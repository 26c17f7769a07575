"""The routes of the pages: signing in, showing a page, and making a turn of a form."""

import asyncio
import logging
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from reminderd.actions import intake
from reminderd.core.actor import Actor, is_allowed_in
from reminderd.core.clock import Clock
from reminderd.dialogue.reply import REFUSALS
from reminderd.settings import Settings
from reminderd.store import credentials, inbox, people
from reminderd.store.database import Database
from reminderd.store.shapes import Details
from reminderd.store.tables import CredentialKind
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal, Translator, in_one_language
from reminderd.views import reports
from reminderd.web import editing, guard, listings, record, today
from reminderd.web.fields import Form
from reminderd.web.visits import Change, Download, T, Visit, render

log = logging.getLogger(__name__)

View = Callable[[Visit], str | Download]
Action = Callable[[Visit, Form], str | Change]  # It returns the form again if that is not ready.

ID = "[0-9]{1,10}"
VIEWS: dict[str, View] = {
    "": today.page,
    "/reminders": listings.reminders_page,
    "/medicines": listings.medicines_page,
    "/{kind:reminders|medicines}/new": editing.page,
    f"/{{kind:reminders|medicines}}/{{id:{ID}}}": editing.page,
    "/record": record.page,
    "/record/doses.{ending:pdf|csv}": record.download,
    f"/record/{{id:{ID}}}.{{row:{ID}}}": record.dose_page,
}
ACTIONS: dict[str, Action] = {
    "/say": today.say,
    "/press": today.press,
    "/taken": today.take_all,
    f"/log/{{id:{ID}}}": today.log_dose,
    "/{kind:reminders|medicines}/new": editing.save,
    f"/{{kind:reminders|medicines}}/{{id:{ID}}}": editing.save,
    f"/{{kind:reminders|medicines}}/{{id:{ID}}}/pause": editing.pause,
    f"/record/{{id:{ID}}}.{{row:{ID}}}": record.correct,
}
FORM_BYTES = 131_072  # The longest text twice over, with every character escaped.
PAGES_A_MINUTE, FORMS_A_MINUTE, FILES_A_MINUTE = 120, 50, 6
ANSWER_SECONDS = 15
SIGNED_OUT = Refusal("You are not signed in. Send /app to the bot, and open the link that it gives you.")
LINK_ENDED = Refusal("That link has been used, or is too old. Send /app to the bot for a new one.")
NOT_OUR_FORM = Refusal("That form is out of date, or is from another site. Nothing was changed.")


@dataclass
class Problem(Exception):
    """Ends a request with a page that says why."""

    status: int
    reason: Exception
    translator: Translator | None = None  # Unknown until the user is.


class Site:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        channel: str,
        clock: Clock,
        on_stored: Callable[[], None],
    ) -> None:
        self._database, self._settings, self._channel = database, settings, channel
        self._clock, self._on_stored, self._url = clock, on_stored, settings.http_url or ""
        self._base, self._cookie = f"{urlsplit(self._url).path.rstrip('/')}/app", f"reminderd-{channel}"
        self._rates, self._one_drawing = guard.Rates(clock), asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        handlers: list[tuple[str, str, Handler]] = [
            ("GET", r"/{file:style\.css|icon\.svg}", self._file),
            ("GET", "/enter/{secret}", self._offer_sign_in),
            ("POST", "/enter/{secret}", self._sign_in),
            ("POST", "/leave", self._sign_out),
            *(("GET", path, partial(self._show, view)) for path, view in VIEWS.items()),
            *(("POST", path, partial(self._act, action)) for path, action in ACTIONS.items()),
            ("GET", "/{rest:.*}", self._go_home),
        ]
        return [web.route(method, f"/app{path}", partial(self._serve, own)) for method, path, own in handlers]

    async def _serve(self, handler: Handler, request: web.Request) -> web.StreamResponse:
        try:
            if request.method == "POST" and not guard.is_from_here(request, self._url):
                raise Problem(403, NOT_OUR_FORM)
            response = await handler(request)
        except Problem as problem:
            asked = re.match(r"[a-zA-Z]{2,3}(-[a-zA-Z]{2}\b)?", request.headers.get("Accept-Language", ""))
            translator = problem.translator or Translator(asked[0] if asked else "en")
            page = partial(render, "problem", translator, self._base, problem=problem)
            response = _html(in_one_language(page), problem.status)
        response.headers.update(guard.HEADERS | dict(response.headers))
        return response

    async def _file(self, request: web.Request) -> web.StreamResponse:
        file = Path(__file__).with_name("templates") / request.match_info["file"]
        return web.FileResponse(file, headers={"Cache-Control": "no-cache"})

    async def _go_home(self, request: web.Request) -> web.Response:
        return _see(self._base)

    async def _offer_sign_in(self, request: web.Request) -> web.Response:
        """Only shows a form, since Telegram and others fetch a link to preview it."""

        def page(session: Session) -> str:
            actor = self._actor(session, request.match_info["secret"], CredentialKind.SIGN_IN)
            return in_one_language(
                partial(render, "enter", actor.translator, self._base, name=actor.user.name)
            )

        return _html(await self._database.write_low_priority(page))

    async def _sign_in(self, request: web.Request) -> web.Response:
        def exchange(session: Session) -> str:
            actor = self._actor(session, link := request.match_info["secret"], CredentialKind.SIGN_IN)
            for used in (link, request.cookies.get(self._cookie, "")):
                credentials.end(session, used)
            return credentials.issue(session, actor.user.id, CredentialKind.BROWSER, actor.now)

        (response := _see(self._base)).set_cookie(
            self._cookie,
            await self._database.write_low_priority(exchange),
            max_age=int(credentials.LIFETIMES[CredentialKind.BROWSER].total_seconds()),
            path=self._base,
            secure=self._url.startswith("https:"),
            httponly=True,
            samesite="Lax",
        )
        return response

    async def _sign_out(self, request: web.Request) -> web.Response:
        await self._form(request)
        await self._database.write_low_priority(
            partial(credentials.end, secret=request.cookies[self._cookie])
        )
        (response := _see(self._base)).del_cookie(self._cookie, path=self._base)
        return response

    async def _show(self, view: View, request: web.Request) -> web.Response:
        await self._count(request, FILES_A_MINUTE if view is record.download else PAGES_A_MINUTE)
        shown = await self._database.read_aside(partial(self._visiting, request, view))
        if isinstance(shown, str):
            return _html(shown)
        name, content = shown
        if not isinstance(content, bytes):
            content = await self._draw(content)
        kind = "application/pdf" if name.endswith(".pdf") else "text/csv; charset=utf-8"
        return web.Response(
            body=content,
            headers={"Content-Type": kind, "Content-Disposition": f'attachment; filename="{name}"'},
        )

    async def _draw(self, report: reports.Report) -> bytes:
        try:
            async with self._one_drawing:
                return (await reports.draw(report))[0][0]
        except OSError:
            log.exception("report_failed")
            apology = Refusal("I could not draw the PDF. The CSV file has every dose.")
            raise Problem(500, apology, Translator(report["language"])) from None

    async def _act(self, action: Action, request: web.Request) -> web.Response:
        """Makes a turn of a form, and shows its answer. The same form again is the same turn."""
        sent = await self._form(request)
        key = f"page {Form({**sent, 'path': request.path}).digest()}"

        def read(visit: Visit) -> str | Change:
            return Change([]) if inbox.has(visit.actor.session, key) else action(visit, Form(sent))

        change = await self._database.write_low_priority(partial(self._visiting, request, read))
        if isinstance(change, str):
            return _html(change)
        turn_id = await self._database.write_low_priority(partial(self._store, request, key, change))
        self._on_stored()
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                pause = 0.01
                while await self._database.read(partial(_is_open, turn_id)):
                    await asyncio.sleep(pause := min(1.5 * pause, 0.3))
        back = sent.get("back", "")
        if not re.fullmatch(rf"{re.escape(self._base)}[\w/]*(\?[\w=&%+.~-]*)?", back, re.ASCII):
            back = self._base
        return _see(f"{back}{'&' if '?' in back else '?'}turn={turn_id}")

    async def _form(self, request: web.Request) -> Mapping[str, str]:
        await self._count(request, FORMS_A_MINUTE)
        try:
            body = await request.clone(client_max_size=FORM_BYTES).read()
            sent = dict(parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=400))
        except (ValueError, web.HTTPRequestEntityTooLarge):
            raise Problem(413, Refusal("I could not read that form. It may be too long.")) from None
        if not guard.has_token(sent.get("token", ""), request.cookies[self._cookie]):
            raise Problem(403, NOT_OUR_FORM)
        return sent

    async def _count(self, request: web.Request, most: int) -> None:
        """Refuses a request from a browser that is not signed in, or of a user who has made too many."""

        def who(session: Session) -> tuple[int, Translator]:
            actor = self._actor(session, request.cookies.get(self._cookie, ""))
            return actor.user.id, actor.translator

        user_id, translator = await self._database.write_low_priority(who)
        if self._rates.wait_for((user_id, most), most):
            raise Problem(
                429, Refusal("That was too much at once. Please try again in a minute."), translator
            )

    def _actor(self, session: Session, secret: str, kind: CredentialKind = CredentialKind.BROWSER) -> Actor:
        user = credentials.holder(session, secret, kind, now := self._clock())
        chat = user and people.find_chat(session, self._channel, user.id)
        if not (user and chat and is_allowed_in(user, chat, self._settings)):
            raise Problem(403, SIGNED_OUT if kind is CredentialKind.BROWSER else LINK_ENDED)
        return Actor(session, self._settings, user, chat, now)

    def _visiting(self, request: web.Request, work: Callable[[Visit], T], session: Session) -> T:
        actor = self._actor(session, cookie := request.cookies[self._cookie])
        query, path = {**request.query, **request.match_info}, request.path.removeprefix("/app")
        try:
            visit = Visit(actor, self._base, path, query, guard.form_token(cookie)).switched()
            return in_one_language(partial(work, visit))
        except REFUSALS as refusal:
            raise Problem(404, refusal, actor.translator) from None

    def _store(self, request: web.Request, key: str, change: Change, session: Session) -> int:
        actor = self._actor(session, request.cookies[self._cookie])
        if not actor.chat.allowed:
            raise Problem(
                409, Refusal("I cannot reach our chat. Unblock me there, and write to me."), actor.translator
            )
        details = Details(answer_on="both" if change.is_typed else "page")
        if change.intents is not None:
            details["intents"] = [intent.to_json() for intent in change.intents]
        user = actor.user
        incoming = intake.Incoming(
            key, self._channel, user.id, user.id, actor.now, change.text, user.name, details=details
        )
        intake.admit(session, self._settings, incoming, actor.now)
        turn = inbox.find(session, key)
        assert turn
        return turn.id


def _is_open(turn_id: int, session: Session) -> bool:
    return (turn := inbox.get(session, turn_id)) is not None and turn.handled_at is None


def _html(page: str, status: int = 200) -> web.Response:
    return web.Response(
        body=page.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
    )


def _see(address: str) -> web.Response:
    return web.Response(status=303, headers={"Location": address})
