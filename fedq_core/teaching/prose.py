"""A lesson's Markdown, with its formulas, as HTML that holds no markup of the author's."""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from fedq_core.base.checks import InputError
from fedq_core.base.words import SYMBOLS, marked_up, shown

LAYOUT_ATTRIBUTES = {
    *("display", "stretchy", "mathvariant", "fence", "form", "width", "accent"),
    *("linethickness", "minsize", "maxsize", "columnalign", "displaystyle", "lspace", "rspace"),
}
# What TOML's double quotes make of \tau, \frac, \beta, \rho and \nu.
LOST_BACKSLASH = re.compile(r"\$[^$]*([\t\f\x08\r][a-z]|\n(u|eq?)\b)[^$]*\$")
QUOTES = "Put text with backslashes in single quotes, as in '$\\tau$', or in three of them."


@lru_cache(4096)
def as_html(markdown: str, inline: bool = False) -> str:
    if LOST_BACKSLASH.search(markdown):
        raise InputError(f"A formula has lost a backslash. {QUOTES}")
    return str((_parser().renderInline if inline else _parser().render)(markdown))


def unknown_command(markup: str) -> str:
    """The first command of a formula that `as_html` could only print as it stands, if any."""
    found = re.search(r"<m(?!text)\w+[^>]*>(\\[A-Za-z]+|&amp;)</m", markup)
    return html.unescape(found[1]) if found else ""


@cache
def _parser() -> MarkdownIt:
    """Images are off, so that a lesson makes no request."""
    parser = MarkdownIt("js-default").disable("image")
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, renderer=_formula)
    parser.add_render_rule("text", _text)
    return parser


def _text(_: Any, tokens: Sequence[Any], index: int, *rest: Any) -> str:
    return marked_up(tokens[index].content)


def _formula(latex: str, options: dict[str, Any]) -> str:
    for name, (letter, subscript) in SYMBOLS.items():
        latex = latex.replace(name, rf"{letter}_{{\text{{{subscript}}}}}")
    latex = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", latex)  # the one it knows
    try:
        math = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:
        raise InputError(f"The formula {shown(latex)} cannot be typeset.") from None
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {k: v for k, v in element.attrib.items() if k in LAYOUT_ATTRIBUTES}
    return ElementTree.tostring(math, encoding="unicode")
