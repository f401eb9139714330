"""A table with a row for each outcome, or without probabilities a row for each logged step."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fedq_core.base.checks import Floats, InputError, Ints
from fedq_core.base.words import listed, readable, shown
from fedq_core.formats import cells, doubts, endings, shorthand
from fedq_core.formats.answers import NO_ROLE, Answers, Question
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import MAX_ROWS, check_limit, check_shape, check_version
from fedq_core.formats.headers import TableKind, find_sheet
from fedq_core.formats.letter_map import LETTERS
from fedq_core.formats.own import COLUMNS, FORMAT, VERSION, Drawing, read_drawing, split_models
from fedq_core.formats.roles import ENDINGS, TITLES, WIDE, assigned, roles_in
from fedq_core.formats.sheets import Sheet, coded
from fedq_core.formats.steps import Steps
from fedq_core.markov.mdp import MDP

EXPECTED = (
    "A table needs the columns state, action, next_state, probability and reward, in any order; "
    "or no probability, if the rows are logged steps. Rewards that are kept in another file must "
    "be copied into a reward column. A terminal state needs no rows."
)
NUMBER_GRID = f"This looks like a grid of numbers. If it is a map, write it in letters: {LETTERS}."
TEMPLATE = """\
# A row for each outcome. The probabilities of one state and action must sum to 1.
# A state with no rows is terminal. Set done to 1 if an outcome ends the episode.
# gamma,0.9
state,action,next_state,probability,reward,done
A,stay,A,1,0,0
A,go,B,0.8,1,0
A,go,A,0.2,0,0
B,go,A,1,0,0
"""


def _is_header(row: list[str]) -> bool:
    """A row of data such as 's0, a, s1, 1, 0' is none, though its labels look like headings."""
    roles = roles_in(row)
    if row[0] in ("# states", "# actions") or len(row) < 3 or not {"state", "action"} <= set(roles):
        return False
    return "reward" in roles or "cost" in roles or not any(map(cells.is_number, row))


TABLE = TableKind(_is_header, columns=3, has_numbers=True, expected=EXPECTED)


def read(data: bytes, answers: Answers) -> FileContents:
    sheet = _find(data, answers)
    payoff = "reward" if "reward" in sheet else "cost"
    # Rows such as '# gamma,0.9' above the header say what the columns cannot.
    above = [[cell for cell in row if cell] for row in sheet.above]
    declared = {row[0].strip("# :=").lower(): row[1:] for row in above if len(row) > 1}
    ours = declared if FORMAT in declared else {}
    sheet, ended = shorthand.without_terminal_rows(sheet)
    sheet, no_next = shorthand.with_last_states(sheet) if not ours else (sheet, False)
    notes: list[str] = []
    if ours:
        check_version(ours[FORMAT][0], VERSION)
    else:
        if "probability" in sheet:
            sheet, notes = shorthand.with_wildcards_spelt_out(sheet)
        _ask_about_missing_states(sheet, ended, answers)
    sheet = doubts.with_one_spelling(
        sheet, answers, {*ours.get("states", ()), *ours.get("actions", ())}
    )

    mark = sheet.mark([role for role in ("probability", payoff) if role in sheet], answers)
    ended = list(filter(set(sheet["next_state"]).__contains__, ended))
    (states, state_of), (actions, action_of) = (
        cells.index_labels(column, list(map(cells.unescaped, ours.get(field, []))), mark)
        for field, column in (
            ("states", sheet.labels("state") + sheet.labels("next_state")),
            ("actions", sheet.labels("action")),
        )
    )
    check_shape(len(states), len(actions))
    state, after = coded(sheet["state"], state_of), coded(sheet["next_state"], state_of)
    action, pay = coded(sheet["action"], action_of), sheet.numbers(payoff, mark)
    if bracketed := next((cell for cell in dict.fromkeys(sheet[payoff]) if cell[0] == "("), None):
        value = readable(cells.number(bracketed, mark), 6)
        notes.append(f"Brackets were read as a minus sign, as in accounts: {bracketed} is {value}.")
    if payoff == "cost":
        pay = -pay
        notes.append("The costs were negated to make rewards.")
    notes += _label_notes(states, state_of) + _label_notes(actions, action_of)
    gamma = _declared_numbers(declared, "gamma", "discount", "γ")
    in_file = None if gamma is None else float(gamma[0])

    if "probability" not in sheet:
        doubts.ask_about_log(sheet, state, action, after)
        steps = Steps.of(sheet, state, action, np.where(no_next, -1, after), pay, mark)
        steps, states, about_endings = endings.settled(steps, sheet, states, answers)
        mdp = steps.model(states, actions)
        notes = [*steps.notes(mdp), *about_endings, *notes, *doubts.unused_note(sheet)]
        return FileContents(
            f"Logged steps ({sheet.kind})", {"": mdp}, in_file, tuple(notes), steps=steps
        )

    if acting := [name for name in ended if state_of[name] in state]:
        raise InputError(f"State {acting[0]} has a row with no action, but has actions too.")
    if ours and (start := _declared_numbers(ours, "start")) is not None:
        start = np.r_[start, np.zeros(max(0, len(states) - len(start)))]
    else:
        start = _start(sheet, declared.get("start", []), state_of, state, mark)
    sheet, models = _models(sheet, [state, action, after, pay], states, actions, start, mark)
    if (exits := declared.get("terminal")) and set(exits) <= set(state_of):
        models = {k: mdp.with_terminal([state_of[x] for x in exits]) for k, mdp in models.items()}
    notes += doubts.unused_note(sheet)
    drawing = read_drawing("".join(ours["drawing"])) if "drawing" in ours else {}
    return FileContents(f"Transition table ({sheet.kind})", models, in_file, tuple(notes), drawing)


def write(models: Sequence[MDP], drawing: Drawing) -> bytes:
    mdp, width = models[0], len(COLUMNS) + (len(models) > 1)
    states, actions = (
        [cells.escaped(label) for label in labels] for labels in (mdp.states, mdp.actions)
    )
    check_limit("To be opened again, the rows", sum(len(m.pair) for m in models), MAX_ROWS - 64)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([[f"# {FORMAT}", VERSION], ["# gamma", mdp.gamma]])
    writer.writerows([["# states", *states], ["# start", *mdp.start.tolist()]])
    writer.writerow(["# actions", *actions])
    if drawing:
        # A spreadsheet's cell holds 32,767 characters. Each piece begins with a quote or a bracket.
        whole = json.dumps(drawing, separators=(",", ":"))
        writer.writerow(["# drawing", *re.findall(r'.{1,20000}(?=["\[])|.+', whole)])
    writer.writerow((*COLUMNS, "model")[:width])
    writer.writerows(
        (states[s], actions[a], states[after], probability, reward, int(ends), number)[:width]
        for number, model in enumerate(models)
        for s, a, after, probability, reward, ends in model.outcome_rows()
    )
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def _find(data: bytes, answers: Answers) -> Sheet:
    """With the roles that this kind of table uses, and a row for each outcome or step."""
    sheet = find_sheet(data, TABLE, answers)
    roles = shorthand.with_wide_roles(sheet, assigned(sheet.header, sheet.given))
    is_model = "probability" in roles or WIDE in roles
    idle = ("episode", "truncated", "count") if is_model else ("model", "start")
    sheet = sheet.using([None if role in idle else role for role in roles], TITLES, answers)
    first_cells = {cell for column in sheet.table for cell in column[:100]}
    is_grid = len(first_cells) <= 5 and all(map(cells.WHOLE.fullmatch, first_cells))
    needed = ["state", "action", "next_state", "cost" if "cost" in sheet else "reward"]
    sheet.require(
        [role for role in needed if role != "next_state" or not sheet.wide],
        EXPECTED,
        NUMBER_GRID if is_grid and not any(sheet.header) and not sheet.given else "",
    )
    if not is_model and endings.is_mixed(sheet):
        roles_now = {**sheet.without("truncated").roles}
        return replace(sheet, roles=roles_now | {"done_or_truncated": sheet.roles["truncated"]})
    return shorthand.from_wide(sheet, answers) if sheet.wide else sheet


def _ask_about_missing_states(sheet: Sheet, ended: list[str], answers: Answers) -> None:
    targets = sheet.labels("next_state")
    for word in sorted(set(cells.MISSING) & set(targets) - {*sheet["state"], *ended}):
        problem = (
            f"In row {sheet.row_numbers[targets.index(word)]}, the next state is {shown(word)}. "
            "Fill it in, unless the episode ends there."
        )
        answers.choice("terminal", problem, {"True": "The episode ends there"})


def _start(
    sheet: Sheet, named: list[str], state_of: dict[str, int], state: Ints, mark: str
) -> Floats | None:
    """From a column of weights or flags, or from a row above the header that names states."""
    weights = np.zeros(max(state_of.values()) + 1)
    if "start" in sheet:
        np.maximum.at(weights, state, sheet.weights("start", mark))
    elif set(named) <= set(state_of):
        weights[[state_of[name] for name in named]] = 1
    return weights / weights.sum() if weights.any() else None


def _models(
    sheet: Sheet,
    outcomes: list[np.ndarray],
    states: list[str],
    actions: list[str],
    start: Floats | None,
    mark: str,
) -> tuple[Sheet, dict[str, MDP]]:
    """The sheet without the roles that turn out to be idle, and its models by name."""
    state, action, after, pay = outcomes
    probability = sheet.numbers("probability", mark)
    if len(bad := np.flatnonzero((probability < 0) | (probability > 1.00001))):
        raise sheet.refusal("probability", int(bad[0]), "between 0 and 1, or carry a % sign")
    is_several = np.bincount(state * len(actions) + action, probability).max() > 1.5
    owner = "agent" if is_several and "model" not in sheet else "model"
    names, model = sheet.groups(owner)
    check_shape(len(states), len(actions), len(names))
    ending = next((role for role in ("terminated", *ENDINGS) if role in sheet), "done")
    columns = [state, action, after, probability, pay, sheet.flags(ending)]
    sheet = sheet.without(*{*ENDINGS} - {ending})
    try:
        models = split_models(model, names, columns, states=states, actions=actions, start=start)
    except InputError as error:
        if not is_several or owner in sheet:
            raise
        name = sheet.heading("probability")
        choices = {
            f"{other}=model": f"{other} tells models apart"
            for other, _ in doubts.open_columns(sheet)
        }
        choices[f"{name}={NO_ROLE}"] = "The rows are logged steps"
        raise Question("columns", f"{error} Or is this another kind of table?", choices) from None
    roles = {ending: "An ending"} | ({} if start is not None else {"start": "A start"})
    doubts.ask_about_flags(sheet, roles)
    return sheet.without(*{"agent"} - {owner}), models


def _label_notes(labels: list[str], index: dict[str, int]) -> list[str]:
    spellings = Counter(index.values())
    twins = [
        f"{shown(cell)} as {labels[i]}"
        for cell, i in index.items()
        if spellings[i] > 1 and cells.unescaped(cell) != labels[i]
    ]
    note = f"One id is spelt in two ways, so these were read alike: {listed(twins, 3)}."
    return [note] if twins else []


def _declared_numbers(declared: dict[str, list[str]], *names: str) -> Floats | None:
    for name in filter(declared.__contains__, names):
        values = np.array([cells.number(cell) for cell in declared[name]])
        if np.isnan(values).any() or (name != "start" and len(values) > 1):
            raise InputError(
                f"The row {name!r} must hold plain numbers, but is {shown(declared[name])}."
            )
        return values
    return None
