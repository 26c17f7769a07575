"""The pages on loopback, and a visitor who follows their links and fills in their forms without a browser."""

import re
import socket
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin

import aiohttp

from reminderd.service.http import Listener


class Server:
    def __init__(self, bot, resources):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = probe.getsockname()
        self.bot, self._resources = bot, resources
        self.start()

    def start(self, **settings):
        bot = self.bot
        bot.run(self._resources.aclose())
        bot.restart(http=self.address, **settings).settle()
        listener = Listener(
            bot.database, bot.settings, bot.clock, lambda: True, bot.engine.dispatcher.signal.set
        )
        bot.run(self._resources.enter_async_context(listener.listening(*self.address)))
        self.url = "http://{}:{}".format(*self.address)

    def link(self, person):
        return self.url + re.search(r"/app/enter/\w+", person.say("/app").text)[0]

    def sign_in(self, person):
        visitor = Visitor(self)
        visitor.open(self.link(person)).press("")
        return visitor


class Visitor:
    """Each action returns the visitor, which then has the page that it led to."""

    def __init__(self, server):
        self.server, self.cookie = server, ""

    def open(self, address, fields=None, **headers):
        async def send():
            sent = {"Cookie": self.cookie, "Content-Type": "application/x-www-form-urlencoded"} | headers
            method, body = ("GET", None) if fields is None else ("POST", urlencode(fields))
            async with aiohttp.request(
                method, self.url, data=body, headers=sent, allow_redirects=False
            ) as answer:
                return answer, await answer.read()

        self.url = urljoin(self.server.url, address)
        answer, self.body = self.server.bot.run(send())
        if "Set-Cookie" in answer.headers:
            self.set_cookie = answer.headers["Set-Cookie"]
            self.cookie = self.set_cookie.partition(";")[0]
        if answer.status == 303:
            self.server.bot.settle()
            return self.open(answer.headers["Location"])
        self.status, self.headers, self.page = (
            answer.status,
            answer.headers,
            Page(self.body.decode(errors="replace")),
        )
        self.text = " ".join(" ".join(self.page.words).split())
        return self

    def form(self, label, **typed):
        """Returns the address and the fields that the first button which starts so would send."""
        button = next(each for each in self.page.buttons if each["label"].strip().startswith(label))
        form = next(
            each
            for each in self.page.forms
            if each is button["in"] or each.get("id", 0) == button.get("form")
        )
        typed = {name.replace("_", "-"): value for name, value in typed.items()}
        assert typed.keys() <= form["names"], f"the form has no {typed.keys() - form['names']}"
        own = {button["name"]: button["value"]} if "name" in button else {}
        return button.get("formaction") or form.get("action", self.url), form["fields"] | typed | own

    def press(self, label, **typed):
        return self.open(*self.form(label, **typed))

    def save(self, **typed):
        self.press("Preview", **typed)
        assert not self.page.errors, self.page.errors
        return self.press("Save")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.words, self.forms, self.buttons, self.links, self.errors = [], [], [], [], {}
        self._collect, self._select = None, None
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        form = self.forms[-1] if self.forms else None
        if tag == "form":
            self.forms.append(given | {"fields": {}, "names": set()})
        elif tag == "a":
            self.links.append(given["href"])
        elif tag == "button":
            self.buttons.append(given | {"in": None if "form" in given else form, "label": ""})
            self._collect = self.buttons[-1], "label"
        elif tag in ("input", "select", "textarea"):
            form["names"].add(name := given["name"])
            if tag == "input" and (given.get("type") not in ("checkbox", "radio") or "checked" in given):
                form["fields"][name] = given.get("value", "")
            self._select, self._collect = name, (form["fields"], name) if tag == "textarea" else None
        elif tag == "option" and ("selected" in given or self._select not in form["fields"]):
            form["fields"][self._select] = given["value"]
        elif "error" in given.get("class", "").split() and "id" in given:
            self._collect = self.errors, given["id"].removesuffix("-error")

    def handle_endtag(self, tag):
        self._collect = None

    def handle_data(self, data):
        self.words.append(data)
        if self._collect:
            holder, name = self._collect
            holder[name] = holder.get(name, "") + data
