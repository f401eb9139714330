"""The algorithms, one number at a time. Only the draws come from the engine."""

import math
import statistics
from collections import Counter
from fractions import Fraction

import numpy as np

from fedq_core.learning.draws import Purpose, bits, pick, stream_keys, uniforms
from fedq_core.learning.problem import Problem
from fedq_core.learning.sampling import EveryPair, Trajectories, build_dynamics, draw_outcomes
from fedq_core.learning.schedule import Schedule
from fedq_core.markov.team import Team

TRANSCRIBED = ["fedsynq", "eqavg", "imavg", "countavg", "alone", "pooled", "median", "fedsynq_cv"]
TRANSCRIBED += ["model"]
TIED = {"rel_tol": 1e-10, "abs_tol": 1e-13}


def learn(
    worlds,
    policies,
    method,
    *,
    eta,
    tau,
    steps,
    run,
    seed,
    q0,
    eta_halved_at=None,
    exact_targets=False,
    pace=None,
    attendance=1,
    faulty=0,
    upload_top=None,
    tau_growth=1,
    greed=0,
    costs=None,
    visits=None,
):
    """The agents' tables, as dictionaries by (s, a), after each round.

    `costs` is filled with the samples drawn and the numbers sent by the end of each round, and
    the (K, S, A) `visits` are counted up.
    """
    team, runs = Team.checked(worlds, policies), range(run, run + 1)
    dynamics, K = build_dynamics(team, compile_it=False), len(team)
    outcomes = [row for world in team.worlds for row in world.outcome_rows()]
    pairs = [tuple(pair) for pair in np.argwhere(team.mdp.available).tolist()]
    problem = Problem.checked(team, Schedule(steps, steps), run + 1, seed, q0)
    sampling = (EveryPair if "fedsynq" in method else Trajectories)(problem, dynamics, runs)
    sampling.advance(next(problem.schedule.chunks(steps, [steps])))
    # At full pace: a slow agent takes the same steps, later.
    to_take = [iter(each) for each in sampling.outcomes(0, steps)[:, 0].swapaxes(0, 1)]
    paces = [Fraction(str(each)) for each in pace or [1] * K]
    (low, high), (S, A) = team.mdp.value_range, team.mdp.shape

    def chance(purpose, k, place):
        return uniforms(stream_keys(seed, purpose, runs, [k]), 1, place).item()

    def halves(purpose, k, place):
        return divmod(bits(stream_keys(seed, purpose, runs, [k]), place).item(), 2**32)

    def drawn(table, row, count, draw):
        return pick(table, row * count, count, np.array([draw], np.uint64)).item() - row * count

    def greedy_steps(k):
        """Agent k's outcomes, each from its table as it stands when that step is asked for."""
        ends = True
        for n in range(steps):
            if ends:
                s = drawn(dynamics.start_table, k, S, halves(Purpose.RESTART, k, n)[0])
            for_action, for_outcome = halves(Purpose.STEP, k, n)
            whether, which = halves(Purpose.GREED, k, n)
            a = drawn(dynamics.policy_table, k * S + s, A, for_action)
            if whether < greed * 2**32:
                values = {b: value for (at, b), value in Q[k].items() if at == s}
                best = [b for b in values if math.isclose(values[b], max(values.values()), **TIED)]
                a = best[which * len(best) // 2**32]
            row = np.array([(team.world[k] * S + s) * A + a])
            outcome = draw_outcomes(dynamics, row, np.array([for_outcome], np.uint64)).item()
            _, _, s, _, _, ends = outcomes[outcome]
            yield [outcome]

    if greed and "fedsynq" not in method:
        to_take = [greedy_steps(k) for k in range(K)]

    def target(table, outcome):
        _, _, after, _, reward, ends = outcome
        ahead = 0 if ends else max(v for (s, _), v in table.items() if s == after)
        return reward + team.mdp.gamma * ahead

    initial = problem.initial_tables(runs)[0]
    Q = [{pair: initial[k % len(initial)][pair] for pair in pairs} for k in range(K)]
    server = {pair: sum(table[pair] for table in Q) / K for pair in pairs}
    pools, seen = method in ("pooled", "model"), {}
    if pools:
        Q = [server] * K
    xi = [dict.fromkeys(pairs, 0) for _ in range(K)]

    after_each_round, begin, samples, numbers = {}, 0, 0, 0
    for j in range(steps):
        if begin == steps:
            break
        end = min(begin + math.ceil(tau * Fraction(str(tau_growth)) ** j), steps)
        rate = eta / (1 + begin / eta_halved_at) if eta_halved_at else eta
        N, taken = [dict.fromkeys(pairs, 0) for _ in range(K)], [0] * K
        for t in range(begin + 1, end + 1):
            for k in range(K):
                if math.floor(t * paces[k]) == math.floor((t - 1) * paces[k]):
                    continue
                before = dict(Q[k])
                taken[k] += 1
                for outcome in next(to_take[k]):
                    s, a = outcomes[outcome][:2]
                    heard = [(1, outcomes[outcome])]
                    if exact_targets:
                        world = team.worlds[team.world[k]].outcome_rows()
                        heard = [(o[3], o) for o in world if o[:2] == (s, a)]
                    if method == "model":
                        for weight, o in heard:
                            seen.setdefault((s, a), Counter())[o] += weight
                    else:
                        aim = sum(weight * target(before, o) for weight, o in heard)
                        Q[k][s, a] = (1 - rate) * before[s, a] + rate * (aim + xi[k][s, a])
                    if visits is not None:
                        visits[k, s, a] += 1
                    N[k][s, a] += 1
                    samples += 1
                    numbers += 4 * pools
        if method == "model":  # value iteration on the outcomes' frequencies
            change = math.inf
            while change > 1e-14:
                change = 0
                for pair, count in seen.items():
                    value = sum(n * target(server, o) for o, n in count.items()) / count.total()
                    change, server[pair] = max(change, abs(value - server[pair])), value
        elif method not in ("alone", "pooled"):
            came = [k for k in range(K) if chance(Purpose.ATTENDANCE, k, j) < attendance]
            for k in came:
                for s, a in pairs if k < faulty else ():
                    Q[k][s, a] = high - (high - low) * chance(Purpose.FAULT, k, (j * S + s) * A + a)
                    N[k][s, a] = end - begin
                sent = pairs
                if upload_top:
                    size = {p: float(f"{abs(Q[k][p] - server[p]):.9g}") for p in pairs if N[k][p]}
                    sent = sorted(size, key=lambda pair: (-size[pair], pair))[:upload_top]
                for pair in set(pairs) - set(sent):
                    Q[k][pair], N[k][pair] = server[pair], 0
                numbers += len(sent) * (1 + (method in ("imavg", "countavg")) + bool(upload_top))
            for pair in pairs if came else ():
                values = [Q[k][pair] for k in came]
                if method == "median":
                    server[pair] = statistics.median(values)
                elif alpha := weights(method, [N[k][pair] for k in came], rate):
                    server[pair] = sum(w * value for w, value in zip(alpha, values, strict=True))
                for k in came:
                    if method == "fedsynq_cv" and taken[k]:
                        xi[k][pair] += (server[pair] - Q[k][pair]) / (rate * taken[k])
            Q = [dict(server) for _ in range(K)]
        after_each_round[begin := end] = [dict(table) for table in Q]
        if costs is not None:
            costs[end] = samples, numbers
    return after_each_round


def weights(method, visits, eta):
    if method == "countavg":
        raw = visits
    elif method != "imavg":
        raw = [1] * len(visits)
    elif eta == 1:
        raw = [n == max(visits) for n in visits]
    else:
        raw = [(1 - eta) ** -n for n in visits]
    return [w / sum(raw) for w in raw] if any(raw) else None
