"""Programs that a test starts on loopback, and ends."""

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


@contextmanager
def dashboard(command=(*FEDQ, "app", "--no-browser", "--port"), port=None, **options):
    """Yields the address and the process. The command ends with its flag for the port."""
    url = f"http://127.0.0.1:{(port := port or free_port())}/"

    def is_up():
        assert process.poll() is None, "the server stopped"
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return direct.open(url + "_stcore/health", timeout=2).status == 200
        except OSError:
            return False

    with running([*command, port], **options) as process:
        wait_until(is_up)
        yield url, process
