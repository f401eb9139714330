"""Dials, switches, menus and remarks as plain data, for web/lib/controls.js."""

import math
from collections.abc import Mapping
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.base.schema import Setting
from fedq_core.base.words import marked_up, shown
from fedq_core.formats import cells
from fedq_core.teaching.prose import as_html

Control = dict[str, Any]


def control(
    kind: str, name: str, title: str, value: object, help: str = "", **more: Any
) -> Control:
    """`help` is our own Markdown, never a user's."""
    return {"kind": kind, "name": name, "title": title, "value": value} | {
        "helpHtml": as_html(help),
        **more,
    }


def of_setting(setting: Setting, value: Any, idle: str = "") -> Control:
    """A switch, or a dial whose stops include the value. `idle` says why it can have no effect."""
    help = f"**{idle}**\n\n{setting.help}" if idle else setting.help
    if setting.switch:
        return control("switch", setting.name, setting.title, value, help, idle=bool(idle))
    numbers = sorted({x for x in (*setting.stops, value) if x is not None})
    stops = [_printed(setting, x) for x in [*numbers, *[None] * setting.optional]]
    return control(
        "dial",
        setting.name,
        setting.title,
        _printed(setting, value),
        help,
        idle=bool(idle),
        stops=list(dict.fromkeys(stops)) if setting.stops else [],
    )


def menu(
    name: str,
    title: str,
    value: str | None,
    options: Mapping[str, str],
    otherwise: str = "",
    help: str = "",
) -> Control:
    """With no `value`, the menu reads `otherwise`."""
    listed = [*options.items()] if value else [("", otherwise), *options.items()]
    return control("menu", name, title, value or "", help, options=listed)


def typed(setting: Setting, text: str | bool) -> Any:
    """The value that a control of this setting stands for."""
    if isinstance(text, bool):
        return text
    if setting.optional and text.strip().lower() in (setting.unset, ""):
        return None
    value = cells.number(text.strip())
    if not math.isfinite(value) or (setting.whole and not value.is_integer()):
        kind = "a whole number" if setting.whole else "a number"
        raise InputError(f"{setting.title} must be {kind}, but is {shown(text.strip())}.")
    return int(value) if setting.whole else value


def remark(sentence: str, offer: str = "", event: object = None) -> dict[str, Any]:
    """A sentence beside an editor, perhaps with a button that sends an event."""
    return {"html": marked_up(sentence), "offer": offer, "event": event}


def _printed(setting: Setting, value: float | None) -> str:
    if value is None:
        return setting.unset
    return f"{value:,}" if isinstance(value, int) else f"{value:,.12g}"
