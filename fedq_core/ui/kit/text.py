"""Put text on the page. Whatever may hold a user's label goes through here, and stays text."""

import re

import streamlit as st

from fedq_core.base.words import marked_up

JOINER = "\u2060"


def say(*sentences: str, kind: str = "plain") -> None:
    """A paragraph for each sentence. The kinds are styled in web/hosts/streamlit.css."""
    body = "".join(f"<p>{marked_up(sentence)}</p>" for sentence in sentences)
    if body:
        st.html(f'<div class="fedq-{kind}">{body}</div>')


def escape_markdown(text: str) -> str:
    """For places that render Markdown. The joiner stops links, emoji and arrows from forming."""
    broken = re.sub(r"(:(?=\S)|@|www(?=\.)|[-<>~](?=[->=]))", rf"\1{JOINER}", text)
    return re.sub(r"[\\`*_{}\[\]<>#|~$&!]|^[-+=]|(?<=^\d)\.", r"\\\g<0>", broken)


def refuse(error: object) -> None:
    st.error(escape_markdown(str(error)), icon=":material/error:")


def warn(sentence: str) -> None:
    st.warning(escape_markdown(sentence), icon=":material/warning:")
