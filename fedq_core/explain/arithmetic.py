"""A merge and an update as sums that come out as they are printed."""

from collections.abc import Callable, Sequence

from fedq_core.base.words import readable

SHOWN = 4  # significant digits of a result


def worked(
    template: str, terms: Sequence[float], result: float, formula: Callable[..., float]
) -> str:
    """The terms get as many digits as it takes for them to give the printed result."""
    for digits in range(SHOWN, 18):
        rounded = [float(f"{term:.{digits}g}") for term in terms]
        if readable(formula(*rounded), SHOWN) == readable(result, SHOWN):
            break
    texts = (readable(term, digits) for term in rounded)
    printed = (f"({text})" if text[0] == "−" or "×" in text else text for text in texts)
    return f"{template.format(*printed)} = {readable(formula(*rounded), SHOWN)}"


def weighted_sum(weights: Sequence[float], values: Sequence[float], result: float) -> str:
    def formula(*terms: float) -> float:
        return sum(w * value for w, value in zip(terms[::2], terms[1::2], strict=True))

    terms = [term for pair in zip(weights, values, strict=True) for term in pair]
    return worked(" + ".join(["{} × {}"] * len(weights)), terms, result, formula)


def update(eta: float, old: float, reward: float, gamma: float, best: float, new: float) -> str:
    def formula(rest: float, old: float, eta: float, r: float, gamma: float, best: float) -> float:
        return rest * old + eta * (r + gamma * best)

    return worked(
        "{} × {} + {} × ({} + {} × {})", (1 - eta, old, eta, reward, gamma, best), new, formula
    )
