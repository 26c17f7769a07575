"""Compares the catalogues with the sentences in the source. Given language codes, it updates those first."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Formatter

import jinja2
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2.nodes import Call, Const

from reminderd.text import catalogues
from reminderd.text.catalogues import Catalogue, Source

PACKAGE = Path(__file__).parent.parent
PLURAL_CALLS = {"plural", "translatable_plural"}
COUNTS = (*range(2, 200), 1_000_000)  # Enough to reach every plural form.


@cache
def sentences() -> list[Source]:
    """Returns the sentences to translate. Babel's own search would miss a call inside an f-string."""
    paths = sorted(set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("cli/*.py")))
    nodes = {path: list(ast.walk(ast.parse(path.read_bytes()))) for path in paths}
    classes = [node for found in nodes.values() for node in found if isinstance(node, ast.ClassDef)]
    calls = {"say", "translatable", "Complaint", "BadPlan"}
    while children := {node.name for node in classes if calls & set(map(ast.unparse, node.bases))} - calls:
        calls |= children
    found: list[Source] = []
    for path in paths:
        # The time errors of Claude's tools are read only by Claude.
        found += _sentences_in(
            path, nodes[path], calls - {"TimeError"} if "claude" in path.parts[-2:] else calls
        )
    for path in sorted(PACKAGE.glob("web/templates/*.html")):
        found += _sentences_in_template(path)
    return list(dict.fromkeys(found))


def _sentences_in_template(path: Path) -> Iterator[Source]:
    for call in jinja2.Environment().parse(path.read_text(encoding="utf-8")).find_all(Call):
        match getattr(call.node, "name", None), call.args:
            case "plural", [Const(value=str(one)), Const(value=str(many)), *_]:
                yield one, many
            case "say", [Const(value=str(words)), *_]:
                yield words


def _sentences_in(path: Path, nodes: list[ast.AST], calls: set[str]) -> Iterator[Source]:
    for call in sorted((node for node in nodes if isinstance(node, ast.Call)), key=lambda node: node.lineno):
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
        match call.args:
            case [ast.Constant(str(one)), ast.Constant(str(many)), *_] if name in PLURAL_CALLS:
                yield one, many
            case [ast.Constant(str(words)), *_] if name in calls:
                yield words
            case [ast.JoinedStr() | ast.BinOp() | ast.IfExp(), *_] if name in calls | PLURAL_CALLS:
                raise ValueError(
                    f"{path}:{call.lineno}: write one whole sentence, and pass its fields by name"
                )


def missing(catalogue: Catalogue) -> list[Source]:
    return [source for source in sentences() if source not in catalogue.translations]


def faults(catalogue: Catalogue) -> Iterator[str]:
    """Finds translations that would lose or invent a field, or that lack a plural form."""
    plural_forms = len({catalogue.plural_form(n) for n in (0, 1, *COUNTS)})
    for source, texts in catalogue.translations.items():
        if isinstance(source, tuple) and len(texts) != plural_forms:
            yield f"{source!r} needs {plural_forms} plural forms"
        wanted = _fields(source if isinstance(source, str) else source[1])
        for place, text in enumerate(texts):
            # A form that is only for one thing may do without the number.
            is_for_one = isinstance(source, tuple) and place not in map(catalogue.plural_form, COUNTS)
            spare = {"n"} if is_for_one else set()
            if any(_fields(form) - spare != wanted - spare for form in text.split("|")):
                yield f"{text!r} needs the fields of {source!r}"


def _fields(text: str) -> set[str]:
    """Returns each field with its format, unless that only picks a form."""
    return {
        name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec and not spec.isdigit() else "")
        for _, name, spec, conversion in Formatter().parse(text)
        if name is not None
    }


def update(code: str) -> None:
    """Creates a catalogue, or adds the new sentences to it and drops those that have gone."""
    path, template = catalogues.FOLDER / f"{code}.po", Catalog()
    for source in sentences():
        template.add(source)
    entries = Catalog(code, project="reminderd", header_comment="#", fuzzy=False)
    if path.exists():
        with path.open("rb") as file:
            entries = read_po(file)
    entries.update(template, no_fuzzy_matching=True, update_creation_date=False)
    for entry in entries:
        entry.flags &= {"fuzzy"}
    with path.open("wb") as file:
        write_po(file, entries, width=0, ignore_obsolete=True)


def main(codes: list[str]) -> int:
    """Updates and checks the catalogues. Only a wrong translation fails, and a missing one is reported."""
    for code in codes:
        update(code)
    wrong = 0
    for code in codes or catalogues.codes():
        catalogue = catalogues.load(code)
        lacking, found = missing(catalogue), list(faults(catalogue))
        print(f"{code}: {len(sentences()) - len(lacking)} of {len(sentences())} translated")
        for line in [
            *(f"missing: {source!r}" for source in lacking),
            *(f"wrong: {fault}" for fault in found),
        ]:
            print(f"  {line}")
        wrong += len(found)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
