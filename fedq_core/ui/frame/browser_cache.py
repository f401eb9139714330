"""Let browsers keep fedq's scripts, which Streamlit would compress and send at every visit."""

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.web.server.starlette import starlette_app

# `kit/views.py` puts a digest or a version in each address, so what is kept is never out of date.
SCRIPTS, FOR_A_YEAR = "/component/fedq_core.", "public, max-age=31536000, immutable"


def allow() -> None:
    """For the server that is about to start."""
    usual = starlette_app.create_streamlit_middleware
    starlette_app.create_streamlit_middleware = lambda: [*usual(), Middleware(_cacheable)]


def _cacheable(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message.get("status") == 200:
                MutableHeaders(scope=message)["Cache-Control"] = FOR_A_YEAR
            await send(message)

        await app(scope, receive, send_marked if SCRIPTS in scope.get("path", "") else send)

    return answer
