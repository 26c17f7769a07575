"""The real `reminderd` command in a process of its own."""

import json
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

from tests.fakes.telegram import TOKEN

COMMAND = Path(sys.executable).with_name("reminderd")


class Node(subprocess.Popen):
    """`reminderd run`. Its log so far is in `log`."""

    def __init__(self, folder, variables):
        super().__init__([COMMAND, "run"], cwd=folder, env=variables, stderr=subprocess.PIPE, text=True)
        self.log = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def is_active(self):
        return self.poll() is None and self.log.rfind(" active ") > self.log.rfind(" database_lost ")

    @property
    def is_ready(self):
        return self.is_active or " standing_by" in self.log

    def exit_code(self):
        code = self.wait(30)
        self._reader.join()
        return code

    def crash(self):
        self.kill()
        self.exit_code()

    def _read(self):
        with self.stderr:
            for line in self.stderr:
                self.log += line


class Site(ExitStack):
    """One database and the nodes on it, which are killed on leaving. No setting is inherited."""

    def __init__(self, folder, database_url, telegram, claude):
        super().__init__()
        self.folder = folder
        self.variables = {
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "ANTHROPIC_BASE_URL": claude.url,
            "REMINDERD_TELEGRAM_API_URL": telegram.url,
            "REMINDERD_DATABASE_URL": database_url,
            "REMINDERD_ALLOWED_USERS": "*",
            "REMINDERD_TIMEZONE": "UTC",
            "REMINDERD_SEND_RATE": "0",
        }

    def start(self, **variables):
        node = Node(self.folder, self.variables | variables)
        self.callback(node.crash)
        return node

    def command(self, *arguments):
        options = {"cwd": self.folder, "env": self.variables, "capture_output": True, "text": True}
        result = subprocess.run([COMMAND, *arguments], **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def load(self, reminders, more=()):
        """Import triples of a chat, a text and an instant, and any `more` lines as they are."""
        lines = ({"chat_id": chat, "text": text, "next_at": at.isoformat()} for chat, text, at in reminders)
        Path(self.folder, "load.jsonl").write_text("\n".join(map(json.dumps, [*lines, *more])))
        self.command("import", "load.jsonl")
