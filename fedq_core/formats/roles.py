"""The roles that a table's columns can have, and the usual headings of each."""

import re
from collections.abc import Mapping, Sequence

WIDE = "wide"  # holds the chance of the next state, or of the action, that heads it
ENDINGS = ("done", "terminated", "done_or_truncated")
FLAGS = (*ENDINGS, "truncated")

TITLES = {
    "state": "state",
    "action": "action",
    "next_state": "next state",
    "probability": "probability",
    "reward": "reward",
    "cost": "cost",
    "done": "ending",
    "terminated": "true ending",
    "truncated": "time limit",
    "done_or_truncated": "end or limit",
    "agent": "agent",
    "episode": "episode",
    "count": "count",
    "model": "model",
    "start": "start",
    WIDE: "its chance",
}
USUAL = {
    "state": "state s fromstate from statefrom idstatefrom source sourcestate src currentstate "
    "current origin s0 st stateid idstate startstate obs observation",
    "action": "action a idaction actionid act at move",
    "next_state": "next to tostate stateto idstateto sp ns s1 st1 target targetstate destination "
    "dest dst successor endstate nextstateid",
    "probability": "probability prob p pr proba probabilities chance transitionprobability "
    "transitionprob pi",
    "reward": "reward r rt rew payoff immediatereward",
    "cost": "cost",
    "done": "done end isdone",
    "terminated": "terminated terminal termination isterminal",
    "truncated": "truncated truncation trunc timeout timelimittruncated",
    "model": "model idmodel modelid idoutcome world",
    "agent": "agent k idagent agentid client site",
    "start": "startchance",
    "episode": "episode episodeid ep trajectory trial",
    "count": "count",
}
ROLES = {heading: role for role, text in USUAL.items() for heading in text.split()}
NEXT_STATE = re.compile(
    r"(next|new)(state|s|obs|observation)s?|(state|s|obs|observation)s?(next|new|prime|2)"
)
# Headings of a column that only numbers the rows or the steps.
COUNTER = re.compile(r"(?i)|#|t|i|id|index|row|unnamed: 0|time|(time ?_?)?steps?")


def role_of(heading: str) -> str | None:
    """'Next states', 'next_state', 's_' and "s'" are one role. A remark in brackets is ignored."""
    if re.match(r"t ?\(.*[,|;]", heading[:100].lower()):  # a bare t is the time
        return "probability"
    word = re.sub(r"[(\[].*", "", heading[:100].lower())
    primed, plain = (re.sub(r"[\W_]", "", re.sub("['’′]|_$", x, word)) for x in ("prime", ""))
    if NEXT_STATE.fullmatch(primed):
        return "next_state"
    return ROLES.get(primed) or ROLES.get(plain.removesuffix("s") if len(plain) > 3 else "")


def roles_in(row: Sequence[str]) -> dict[str, int]:
    """The first column of each role."""
    return {role: i for i, cell in reversed(list(enumerate(row))) if (role := role_of(cell))}


def assigned(header: Sequence[str], given: Mapping[int, str | None]) -> list[str | None]:
    """Each column's role. One that the user gives is taken from a column that is named for it."""
    taken = set(given.values())
    taken |= {"reward", "cost"} if taken & {"reward", "cost"} else set()
    usual = [None if role in taken else role for role in map(role_of, header)]
    return [given.get(column, role) for column, role in enumerate(usual)]
