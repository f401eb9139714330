import signal
import subprocess
import sys

import pytest
from streamlit import net_util
from streamlit.web import bootstrap

from fedq_core.ui.frame import server


def test_a_server_for_a_class_asks_no_outside_service_for_its_address(monkeypatch, capsys):
    passed, asked = [], []
    monkeypatch.setattr(server, "_check_address", lambda *_: None)
    monkeypatch.setattr(server.gc, "freeze", lambda: None)
    monkeypatch.setattr(server, "prepare", lambda: None)
    monkeypatch.setattr(server.cli, "main", lambda words, **_: passed.extend(words))
    server.serve("0.0.0.0", 8501, open_browser=False)
    flags = dict(word[2:].split("=") for word in passed[2:])
    assert flags == {"server.address": "0.0.0.0", "server.headless": "True", "server.port": "8501"}

    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, **_: asked.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "127.0.0.1")
    options = bootstrap.config.get_option
    monkeypatch.setattr(bootstrap.config, "get_option", lambda key: flags.get(key) or options(key))
    bootstrap._print_url(False)
    assert "Network URL" in capsys.readouterr().out and asked == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal.")
def test_ctrl_c_while_a_command_is_loading_prints_no_traceback():
    program = (
        "import runpy, signal, sys\n"
        "def interrupt(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'numpy':\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(interrupt)\n"
        "runpy.run_module('fedq_core', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", program, "example"], capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")
