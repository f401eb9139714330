"""A table with a row for each outcome, or without probabilities a row for each logged step."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.words import listed, shown
from fedq_core.formats import cells, shorthand
from fedq_core.formats.answers import Answers
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import MAX_ROWS, check_limit, check_shape, check_version
from fedq_core.formats.own import COLUMNS, FORMAT, VERSION, Drawing, read_drawing, split_models
from fedq_core.formats.sheets import Sheet, coded, find_sheet, lacking, roles_in
from fedq_core.formats.steps import Steps
from fedq_core.markov.mdp import MDP

NEEDED = ("state", "action", "next_state", "reward")
EXPECTED = (
    "Head the columns state, action, next_state, probability and reward, in any order; or leave "
    "out probability if the rows are logged steps. Rewards that are kept in another file must be "
    "copied into a reward column. A terminal state needs no rows."
)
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


def read(data: bytes, answers: Answers) -> FileContents:
    sheet = _find(data, answers)
    payoff = "reward" if "reward" in sheet else "cost"
    # Rows such as '# gamma,0.9' above the header say what the columns cannot.
    declared = {row[0].strip("# :=").lower(): row[1:] for row in sheet.above if len(row) > 1}
    ours = declared if FORMAT in declared else {}
    sheet, ended = shorthand.without_terminal_rows(sheet)
    notes: list[str] = []
    if ours:
        check_version(ours[FORMAT][0], VERSION)
    elif "probability" in sheet:
        sheet, notes = shorthand.with_wildcards_spelt_out(sheet)

    mark = sheet.mark([role for role in ("probability", payoff) if role in sheet], answers)
    (states, state_of), (actions, action_of) = (
        cells.index_labels(column, list(map(cells.unescaped, ours.get(field, []))), mark)
        for field, column in (
            ("states", sheet.labels("state") + sheet.labels("next_state") + ended),
            ("actions", sheet.labels("action")),
        )
    )
    check_shape(len(states), len(actions))
    state, after = coded(sheet["state"], state_of), coded(sheet["next_state"], state_of)
    action, pay = coded(sheet["action"], action_of), sheet.numbers(payoff, mark)
    if payoff == "cost":
        pay = -pay
        notes.append("The costs were negated to make rewards.")
    notes += _label_notes(states, state_of) + _label_notes(actions, action_of)
    gamma = _declared_numbers(declared, "gamma", "discount", "γ")
    in_file = None if gamma is None else float(gamma[0])

    if "probability" not in sheet:
        steps = Steps.of(sheet, state, action, after, mark)
        mdp = steps.model(pay, states, actions)
        notes = [*steps.notes(mdp), *notes, *_unused(sheet, "model")]
        return FileContents(
            f"Logged steps ({sheet.kind})", {"": mdp}, in_file, tuple(notes), steps=steps
        )

    probability = sheet.numbers("probability", mark)
    if len(bad := np.flatnonzero((probability < 0) | (probability > 1.00001))):
        raise sheet.refusal("probability", int(bad[0]), "between 0 and 1, or carry a % sign")
    if acting := [name for name in ended if state_of[name] in state]:
        raise InputError(f"State {acting[0]} has a row with no action, but has actions too.")
    pair = state * len(actions) + action
    by_agent = "agent" in sheet and np.bincount(pair, probability).max() > 1.5
    owner = "agent" if by_agent and "model" not in sheet else "model"
    names, model = sheet.groups(owner)
    check_shape(len(states), len(actions), len(names))
    start = _declared_numbers(ours, "start")
    if start is not None:
        start = np.r_[start, np.zeros(max(0, len(states) - len(start)))]
    columns = [state, action, after, probability, pay, sheet.flags("done")]
    models = split_models(model, names, columns, states=states, actions=actions, start=start)
    notes += _unused(sheet, *{"agent", "episode", "truncated", "count"} - {owner})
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


def _is_header(row: list[str]) -> bool:
    roles = set(roles_in(row))
    is_ours = row[0] in ("# states", "# actions")
    return not is_ours and {"state", "action"} <= roles and len(row) > 2 and len(roles) > 2


def _find(data: bytes, answers: Answers) -> Sheet:
    sheet = find_sheet(data, _is_header, NEEDED, EXPECTED, answers)
    roles = roles_in(sheet.header)
    roles.pop("start", None)
    sheet = shorthand.from_wide(sheet, answers) or sheet.using(roles)
    if "reward" in sheet and "cost" in sheet:
        raise InputError("The table must have a reward column or a cost column, but has both.")
    if "next_state" not in sheet or not ("reward" in sheet or "cost" in sheet):
        needed = [role for role in NEEDED if role != "reward" or "cost" not in sheet]
        raise InputError(f"The table {lacking(sheet.header, needed)}. {EXPECTED}")
    return sheet


def _label_notes(labels: list[str], index: dict[str, int]) -> list[str]:
    notes, cases, spellings = [], Counter(map(str.casefold, labels)), Counter(index.values())
    if alike := [label for label in labels if cases[label.casefold()] > 1]:
        notes.append(f"Kept apart, though they differ only in case: {listed(alike)}.")
    if twins := [
        f"{shown(cell)} as {labels[i]}"
        for cell, i in index.items()
        if spellings[i] > 1 and cells.unescaped(cell) != labels[i]
    ]:
        notes.append(f"One id is spelt in two ways, so these were read alike: {listed(twins, 3)}.")
    return notes


def _unused(sheet: Sheet, *roles: str) -> list[str]:
    headings = [*sheet.unused, *(sheet.heading(role) for role in sorted(roles) if role in sheet)]
    return [f"Columns that were not used: {listed(headings)}."] if headings else []


def _declared_numbers(declared: dict[str, list[str]], *names: str) -> Floats | None:
    for name in filter(declared.__contains__, names):
        values = np.array([cells.number(cell) for cell in declared[name]])
        if np.isnan(values).any() or (name != "start" and len(values) > 1):
            raise InputError(
                f"The row {name!r} must hold plain numbers, but is {shown(declared[name])}."
            )
        return values
    return None
