"""Tell a user's rule from an edited one, so that a folder never mixes their results."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from numbers import Number
from types import CodeType
from typing import Any

import numpy as np

from fedq_core.base.schema import digest

DEEPEST = 8


def fingerprint(value: Any, depth: int = 0) -> str:
    """Tells a rule from an edited one: by its source, numbers and helpers. Folders store it."""
    if isinstance(value, np.ndarray):
        parts: list[Any] = [repr(value.tolist())]
    elif value is None or isinstance(value, Number | str):
        parts = [repr(value)]
    elif depth > 4:
        parts = []
    elif isinstance(value, tuple):
        parts = [fingerprint(item, depth + 1) for item in value]
    elif isinstance(value, partial):
        parts = [fingerprint((value.func, value.args, *value.keywords.items()), depth)]
    elif inspect.isfunction(value):
        try:
            source = inspect.getsource(value)
        except OSError:
            source = value.__code__.co_code.hex()
        used = inspect.getclosurevars(value)
        names = {**used.nonlocals, **used.globals, **(value.__kwdefaults__ or {})}
        inputs = (value.__code__.co_consts, value.__defaults__, *map(names.get, sorted(names)))
        parts = [source, fingerprint(inputs, depth + 1)]
    elif depth == 0:  # an object that can be called
        fields = getattr(value, "__dict__", {}).values()
        parts = [fingerprint((type(value).__call__, *fields), depth + 1)]
    else:
        parts = []
    return digest(*parts)[:16]


def captured(rule: Any, name: str) -> dict[str, str]:
    """A digest of each value that the rule can reach by name, such as 'rule.options.beta'."""
    return {path: digest(text)[:16] for path, text in _reachable(rule, name, ())}


def _reachable(value: Any, path: str, within: tuple[int, ...]) -> Iterator[tuple[str, str]]:
    if id(value) in within or len(within) > DEEPEST:
        return
    within = (*within, id(value))
    if isinstance(value, np.random.Generator):
        value = value.bit_generator.state
    if hasattr(type(value), "__array__") and not isinstance(value, type):
        yield path, repr(np.asarray(value).tolist())
    elif value is None or isinstance(value, Number | str | bytes | range):
        yield path, repr(value)
    elif isinstance(value, list | tuple | set | frozenset):
        items = [repr(list(_reachable(item, "", within))) for item in value]
        yield path, repr(items if isinstance(value, list | tuple) else sorted(items))
    else:
        parts = _named_parts(value)
        yield path, repr([getattr(value, "__name__", type(value).__name__), sorted(parts)])
        for name, part in parts.items():
            yield from _reachable(part, f"{path}.{name}", within)


def _named_parts(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {str(key): item for key, item in value.items()}
    if isinstance(value, partial):
        return {"function": value.func, "arguments": value.args, **value.keywords}
    if inspect.ismethod(value):
        return {"function": value.__func__, "self": value.__self__}
    if _is_installed(value):
        return {}
    if inspect.isfunction(value):
        code, cells = value.__code__, inspect.getclosurevars(value).nonlocals
        used = {name: value.__globals__[name] for name in _names(code) & set(value.__globals__)}
        own = {"source": fingerprint(value, 4), "defaults": value.__defaults__}
        return used | dict(cells) | (value.__kwdefaults__ or {}) | vars(value) | own
    if isinstance(value, type) or inspect.ismodule(value):
        members = vars(value).items()
        return {name: x for name, x in members if name == "__call__" or name[:2] != "__"}
    slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
    return getattr(value, "__dict__", slots) | {"class": type(value)}


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _is_installed(value: Any) -> bool:
    """Libraries' functions, classes and modules are known by their names."""
    if not (inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value)):
        return False
    module = inspect.getmodule(value)
    package = getattr(module, "__name__", "").partition(".")[0]
    return package in sys.stdlib_module_names or "-packages" in str(getattr(module, "__file__", ""))
