"""Start the dashboard."""

import gc
import socket
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from streamlit import net_util
from streamlit.web import cli

from fedq_core.base.checks import InputError
from fedq_core.base.words import shown
from fedq_core.experiment.address import OPENING
from fedq_core.learning.compiled import compiler, warmup
from fedq_core.runs.limits import limits
from fedq_core.runs.running import run
from fedq_core.teaching.lessons import lesson_files, load_lesson
from fedq_core.ui.frame import browser_cache

OPEN_FILES, ENOUGH_FILES = 10_240, 1024  # the first is the most that macOS grants
FILES_FOR_A_VISITOR = 4

# Streamlit would ask an outside service, both for its greeting and when it checks an origin.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def app_path() -> Path:
    """A wheel keeps the pages inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parents[2]
    return next(
        path for path in (package / "_app/app.py", package.parent / "app.py") if path.exists()
    )


def serve(host: str, port: int | None, open_browser: bool) -> None:
    limits()
    _check_address(host, port)
    if compiler.has_numba() and not warmup.load_kernels():
        print("Compiling the simulation. This happens once, and takes a few seconds.", flush=True)
    warmup.compile_kernels()
    run(OPENING)
    prepare()
    browser_cache.allow()
    gc.freeze()  # what is loaded by now stays, so later collections can skip it
    flags = [f"--server.address={host}", f"--server.headless={not open_browser}"]
    flags += [f"--server.port={port}"] if port else []
    cli.main(["run", str(app_path()), *flags], prog_name="fedq")


@cache
def prepare() -> None:
    """Once for each server. Under `streamlit run`, that is when the first visitor comes."""
    if warning := raise_open_files():
        print(warning, file=sys.stderr, flush=True)
    warmup.compile_in_background()


@cache
def prepare_lessons() -> None:
    """Run every lesson's opening in the background, so that the next one opens without a wait."""
    threading.Thread(target=_run_lessons, daemon=True).start()


def raise_open_files() -> str:
    """macOS allows 256 by default. Returns a warning if too few are to be had."""
    if sys.platform == "win32":
        return ""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    if not 0 <= soft < ENOUGH_FILES:
        return ""
    return (
        f"This system lets fedq open only {soft} files, which is enough for about "
        f"{max(0, soft - 40) // FILES_FOR_A_VISITOR} visitors. For more, raise its hard limit."
    )


def _run_lessons() -> None:
    while compiler.busy.is_set():
        time.sleep(0.2)
    for path in lesson_files().values() if compiler.has_numba() else []:
        try:
            lesson = load_lesson(path)
            if not lesson.cost(lesson.opening).needs_a_click:
                lesson.outcome(lesson.opening)
        except InputError:
            continue  # its page says what is wrong


def _check_address(host: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port or 0), family=family).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {shown(host)}, port {port or 'any'}: {reason}. Try "
            "another --port or --host."
        ) from None
