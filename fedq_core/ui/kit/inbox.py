"""Receive a component's edits: each of them, once, and in order. outbox.js is the other end."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.figures.assets import packed
from fedq_core.ui import state
from fedq_core.ui.kit import components


@dataclass
class _Receipt:
    # After a restart the browser still holds edits that the old server took in.
    session: str = field(default_factory=secrets.token_hex)
    sender: str = ""
    count: int = 0


def mount(name: str, key: str, contents: object, apply: Callable[[Any], None]) -> None:
    receipt = state.kept(_Receipt, key)

    def receive(component: Mapping[str, Any]) -> None:
        sent = component.get("edits")
        if not sent or sent["session"] != receipt.session:
            return
        if sent["sender"] != receipt.sender:
            receipt.sender, receipt.count = sent["sender"], 0
        for number, edit in sent["list"]:
            if number > receipt.count:
                receipt.count = number
                try:
                    apply(edit)
                except InputError as error:
                    state.session().refusal = str(error)

    data = {"json": packed(contents), "receipt": asdict(receipt)}
    components.mount(name, key=key, data=data, on_edits_change=state.guarded(receive, key))
