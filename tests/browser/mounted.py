"""One view from web/ on a static page, with no Streamlit, for tests of the scripts alone."""

import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution

from fedq_core.figures.web import PLOTLY_FOLDER, WEB, packed
from tests.browser.driver import Visit

MEDIA = distribution("streamlit").locate_file("streamlit/static/static/media")
FILES = {
    "/plotly.js": PLOTLY_FOLDER / "plotly.min.js",
    "/font.woff2": next(MEDIA.glob("SourceSansVF-Upright*.woff2")),
}
PAGE = b"""<!doctype html><html lang="en"><meta charset="utf-8"><title>A view</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="/hosts/handout.css">
<style>
@font-face { font-family: "Source Sans"; font-weight: 100 900; src: url(/font.woff2) }
</style>
<body class="handout"><main></main>"""
# The dashboard's own adapter, with a stand-in for Streamlit that keeps what the view sends.
SHOW = """async (data) => {
  const { default: show } = await import("/hosts/streamlit.js");
  await document.fonts.load('1em "Source Sans"');
  document.body.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
  const setStateValue = (_, events) => (window.sent = events);
  show({ parentElement: document.querySelector("main"), data, setStateValue });
  await rendered(60000, () => window.sent?.list.at(-1)[0] > data.receipt.count);
  return window.sent;
}"""


class _Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/blank":
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)

    def translate_path(self, path):
        self.directory = str(WEB)
        return str(FILES.get(path) or super().translate_path(path))

    def log_message(self, *_):
        pass


@contextmanager
def static_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Mounted(Visit):
    """As `ui/kit/views.show`, but `contents` is a function, and Python answers only in `settle`."""

    def __init__(self, tab, site, module, contents, handle=None, with_plotly=False, **screen):
        self.take_tab(tab, **screen)
        self.contents, self.handle, self.events = contents, handle, []
        self.data = {"module": module, "plotly": "/plotly.js" if with_plotly else ""}
        self.receipt = {"session": "static", "sender": "", "count": 0}
        self.page.goto(site + "blank")
        self.settle()

    def settle(self):
        while True:
            data = self.data | {"json": packed(self.contents()), "receipt": self.receipt}
            sent = self.page.evaluate(SHOW, data) or {"list": []}
            if not (new := [event for n, event in sent["list"] if n > self.receipt["count"]]):
                return
            self.events += new
            self.receipt |= {"sender": sent["sender"], "count": len(self.events)}
            for event in new if self.handle else []:
                self.handle(event)

    @property
    def text(self):
        return self.page.locator("main").inner_text().replace("\u2060", "")
