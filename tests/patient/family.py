"""A state machine of two parents in a group. Both children and Ada herself take the same two medicines."""

import re
import sys
from collections import Counter
from datetime import timedelta
from typing import ClassVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tests.patient.chat import ADA, BO, GROUP, NAMES, DirectBot
from tests.patient.household import START
from tests.patient.medicines import ZONE
from tests.patient.patient import expect

OWN = "each person has their own doses, limits, stock and rings"
WARNED = "a second dose for a child is asked about before it is recorded, and names who gave the first"
ASKED = "words that fit two children are asked about"

CHILDREN, GAP, BOTTLE = ("Emma", "Zainab"), timedelta(hours=4), 200
PEOPLE = (*CHILDREN, None)  # None is Ada.
TEXTS = ("{}'s {}", "give {} {}")
GAVE = ("gave {} calpol", "gave the calpol to {}", "{} had her calpol", "just gave {}'s calpol")

minutes = st.sampled_from([2, 50, 200, 250, 700])
parents, children, numbers = st.sampled_from([ADA, BO]), st.sampled_from(CHILDREN), st.integers(0, 3)


class Family(RuleBasedStateMachine):
    most_steps = 12
    tally: ClassVar = Counter()

    def __init__(self):
        super().__init__()
        self.bot, self.log, self.rings = DirectBot(START + timedelta(seconds=30), ZONE), [], {}
        self.calpol = {person: [] for person in PEOPLE}  # When each dose was given, and by whom.
        self.amoxicillin = Counter()

    def teardown(self):
        self.tally["histories"] += sys.exception() is None
        self.bot.close()

    @initialize(setters=st.tuples(parents, parents), way=numbers)
    def fill(self, setters, way):
        for person, parent in zip(PEOPLE, (*setters, ADA), strict=True):
            for words in ("calpol 5ml at most every 4 hours", "amoxicillin 5ml every day at 8am and 8pm"):
                self.say(TEXTS[way % 2].format(person, words) if person else words, parent)
            self.say(f"{BOTTLE} ml of {self.whose(person)} calpol left", parent)

    @rule(wait=minutes, parent=parents, child=children, way=numbers, insists=st.booleans())
    def give_calpol(self, wait, parent, child, way, insists):
        self.wait(wait)
        answer, given = self.say(GAVE[way].format(child), parent), self.calpol[child]
        is_soon = bool(given) and self.bot.clock.now - given[-1][0] < GAP
        expect(("Undo" not in answer.buttons) == is_soon, WARNED, answer.text)
        if is_soon:
            expect(NAMES[given[-1][1]] in answer.text, WARNED, answer.text)
            self.bot.press(answer, "Another dose" if insists else "Never mind", parent)
            self.tally["warnings"] += 1
        given += [(self.bot.clock.now, parent)] if insists or not is_soon else []

    @rule(wait=minutes, is_undone=st.booleans())
    def take_calpol_herself(self, wait, is_undone):
        self.wait(wait)
        receipt = self.say("took calpol", ADA)
        if is_undone:
            self.bot.press(receipt, "Undo", ADA)
        else:
            self.calpol[None].append((self.bot.clock.now, ADA))

    @rule(wait=minutes, parent=parents, words=st.sampled_from(["gave the calpol", "gave the amoxicillin"]))
    def name_no_child(self, wait, parent, words):
        self.wait(wait)
        expect("Undo" not in (answer := self.say(words, parent)).buttons, ASKED, answer.text)

    @rule(wait=minutes, parent=parents, person=st.sampled_from(PEOPLE))
    def answer_a_ring(self, wait, parent, person):
        self.wait(wait)
        if (ring := self.rings.get(person)) and self.bot.clock.now - ring.at < GAP:
            self.say(*((f"gave {person} her amoxicillin", parent) if person else ("took my meds", ADA)))
            self.amoxicillin[person] += 1
            del self.rings[person]

    @rule(wait=minutes, parent=parents, child=children)
    def ask_about_a_child(self, wait, parent, child):
        self.wait(wait)
        answer, given = self.say(f"can {child} have calpol?", parent).text, self.calpol[child]
        is_free = not given or self.bot.clock.now - given[-1][0] >= GAP
        expect(("allow another now" in answer) == is_free, OWN, answer)
        stock = self.say(f"how much of {child}'s calpol is left?", parent).text
        expect(re.findall(r"(\d+) ml left", stock) == [str(BOTTLE - 5 * len(given))], OWN, stock)

    @invariant()
    def the_record_is_each_person_s_own(self):
        for job in self.bot.jobs():
            person, is_log = job["medicine"]["for"], job["medicine"]["as_needed"]
            taken = sum(row["state"] == "done" for row in self.bot.history(job))
            expect(taken == (len(self.calpol[person]) if is_log else self.amoxicillin[person]), OWN, job)

    def whose(self, person):
        return f"{person}'s" if person else "my"

    def say(self, words, parent):
        heard = [each for each in self.bot.say(words, parent, GROUP) if not each.is_edit]
        self.log += [f"{NAMES[parent]}: {words}", *(each.text for each in heard)]
        return heard[0]

    def wait(self, minutes):
        for _ in range(0, minutes, 50):
            self.bot.clock.now += timedelta(minutes=min(minutes, 50))
            for ring in (each for each in self.bot.settle() if "10 min" in each.buttons):
                named = [child for child in CHILDREN if child in ring.text]
                expect(ring.text.count("amoxicillin") == 1, OWN, ring.text)
                self.rings[next(iter(named), None)] = ring
