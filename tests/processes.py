"""Programs that a test starts on loopback, and ends."""

import multiprocessing
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

FEDQ = [sys.executable, "-m", "fedq_core"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


@contextmanager
def running(command, env=(), **options):
    options.setdefault("stdout", subprocess.DEVNULL)
    process = subprocess.Popen(
        [str(word) for word in command],
        env=os.environ | dict(env),
        stdin=subprocess.DEVNULL,
        **options,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for_dashboard(port, is_alive):
    """Returns its address."""

    def is_up():
        assert is_alive(), "the server stopped"
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return direct.open(url + "_stcore/health", timeout=2).status == 200
        except OSError:
            return False

    url = f"http://127.0.0.1:{port}/"
    wait_until(is_up)
    return url


@contextmanager
def dashboard(command=(*FEDQ, "app", "--no-browser", "--port"), port=None, **options):
    """Yields the address and the process. The command ends with its flag for the port."""
    with running([*command, port := port or free_port()], **options) as process:
        yield wait_for_dashboard(port, lambda: process.poll() is None), process


@contextmanager
def forked_dashboard(port, **variables):
    """As `dashboard`, in a tenth of the time: tests/preloaded.py has been loaded once for all."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preloaded"])
    process = context.Process(target=_serve, args=(port, os.environ | variables))
    process.start()
    try:
        yield wait_for_dashboard(port, process.is_alive), process
    finally:
        process.kill()
        process.join()


def _serve(port, variables):
    from fedq_core.cli import main

    os.environ.update(variables)
    main(["app", "--no-browser", "--port", str(port)])
