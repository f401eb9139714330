"""Show how a file or a paste is read, let the user change any role, and ask what is left open."""

import hashlib
import html
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.base.words import counted
from fedq_core.formats.answers import NO_ROLE, Answers, Part, Preview, Question
from fedq_core.formats.roles import WIDE
from fedq_core.runs.budget import reading_cost
from fedq_core.ui import state
from fedq_core.ui.kit import text, widgets, work

Value = TypeVar("Value")

MOST_PARTS, MOST_PILLS = 18, 8


@dataclass(frozen=True)
class Source:
    """Uploaded files, or pasted text."""

    identity: str
    names: Sequence[str]
    files: Sequence[bytes]

    @classmethod
    def uploaded(cls, uploads: Sequence[Any]) -> Self:
        identity = " ".join(each.file_id for each in uploads)
        return cls(identity, [x.name for x in uploads], [x.getvalue() for x in uploads])

    @classmethod
    def pasted(cls, pasted: str) -> Self:
        data = pasted.encode(errors="replace")
        return cls(hashlib.sha256(data).hexdigest(), ["paste"], [data])


@dataclass
class _Interview:
    identity: str = ""
    columns: dict[str, str | None] = field(default_factory=dict)
    answered: dict[str, tuple[Question, str]] = field(default_factory=dict)  # by option, in order
    read_with: Answers | None = None
    preview: Preview | None = None
    result: Any = None

    @property
    def answers(self) -> Answers:
        options: dict[str, Any] = {option: x for option, (_, x) in self.answered.items()}
        return Answers(columns=dict(self.columns), **options)

    def answer(self, question: Question, choice: str | None) -> None:
        """What was asked after it may not apply any more."""
        if question.option == "columns":
            if choice:
                heading, _, role = choice.rpartition("=")
                self._give(heading, role)
            return
        while question.option in self.answered:
            self.answered.popitem()
        if question.option == "sheet":
            self.columns = {}
        if choice:
            self.answered[question.option] = question, choice

    def change_role(self, heading: str, role: str) -> None:
        self.answered = {option: x for option, x in self.answered.items() if option == "sheet"}
        self._give(heading, role)

    def _give(self, heading: str, role: str) -> None:
        rivals = {"reward", "cost"} if role in ("reward", "cost") else {role} - {WIDE}
        self.columns = {name: held for name, held in self.columns.items() if held not in rivals}
        self.columns[heading] = None if role == NO_ROLE else role


def interview(
    key: str, source: Source, read: Callable[[Answers], Value], basis: str = ""
) -> Value | None:
    """What `read` makes of the source, or None while a question is open or it is refused.

    It is read again only after an answer, or if `basis` changes: what else `read` depends on.
    """
    memory = state.kept(_Interview, key)
    if memory.identity != source.identity + basis:
        vars(memory).update(vars(_Interview(source.identity + basis)))
    if (answers := memory.answers) != memory.read_with:
        previews: list[Preview] = []
        try:
            with work.gate(reading_cost(source.files), "Reading the file…"):
                memory.result = read(replace(answers, show=previews.append))
        except InputError as error:
            memory.result = error.with_traceback(None)
        memory.read_with, memory.preview = answers, previews[-1] if previews else None

    result = memory.result
    if memory.preview:
        _parts(key, memory, memory.preview, result.headings if isinstance(result, Question) else ())
    for question, choice in memory.answered.values():
        _ask(key, memory, question, choice)
    if isinstance(result, Question):
        _ask(key, memory, result, None)
    elif isinstance(result, InputError):
        text.refuse(result)
    else:
        return result
    return None


def _parts(key: str, memory: _Interview, preview: Preview, in_doubt: Collection[str]) -> None:
    """Of very many, those in doubt come first, and those of a wide table last."""
    ranked = sorted(
        enumerate(preview.parts),
        key=lambda each: (each[1].name not in in_doubt, each[1].role in (None, WIDE)),
    )
    with st.container(horizontal=True, gap="xsmall", key=f"reading-{key}"):
        for place, part in sorted(ranked[:MOST_PARTS], key=lambda each: each[0]):
            look = "asked" if part.name in in_doubt else "used" if part.role else "idle"
            with st.container(gap=None, key=f"part-{look}-{key}-{place}"):
                _part(f"{key} role {place} {look}", memory, part, preview.roles, look == "asked")
    if (more := len(ranked) - MOST_PARTS) > 0:
        text.say(f"The file has {counted(more, 'more column or array')}.", kind="note")


def _part(name: str, memory: _Interview, part: Part, roles: Mapping[str, str], asked: bool) -> None:
    titles = {NO_ROLE: "not used", **roles}
    widgets.tied(
        st.selectbox,
        f"Role of {text.escape_markdown(part.name)}",
        name,
        None if asked and not part.role else part.role or NO_ROLE,
        lambda role: memory.change_role(part.name, role or NO_ROLE),
        options=titles,
        format_func=titles.__getitem__,
        placeholder="which?",
        label_visibility="collapsed",
    )
    cells = (html.escape(cell[:200]) for cell in (part.name, *part.sample))
    rows = "".join(f'<p title="{cell}">{cell or "&nbsp;"}</p>' for cell in cells)
    st.html(f'<div class="fedq-cells">{rows}</div>')


def _ask(key: str, memory: _Interview, question: Question, choice: str | None) -> None:
    text.say(question.problem, kind="note" if choice else "plain")
    is_short = len(question.choices) <= MOST_PILLS
    labels = {
        value: text.escape_markdown(label[:80]) if is_short else label
        for value, label in question.choices.items()
    }
    widget: Any = st.pills if is_short else st.selectbox
    widgets.tied(
        widget,
        "Your answer",
        f"{key} {question.option} {hash(tuple(labels))}",
        choice,
        partial(memory.answer, question),
        options=list(labels),
        format_func=labels.__getitem__,
        label_visibility="collapsed",
    )
