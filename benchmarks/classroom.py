"""A hundred visitors at once over loopback, on a server that starts with few open files."""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from statistics import median

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

import fedq_core as fq
from benchmarks.release import checked_out
from benchmarks.timing import report
from fedq_core.experiment.links import from_token, to_token
from tests.processes import FEDQ, dashboard

VISITORS, CHANGES, CLASSES = 100, 5, 3
FEW_FILES = [
    "sh",
    "-c",
    'ulimit -Sn 256 && exec "$@"',
    "sh",
    *FEDQ,
    "app",
    "--no-browser",
    "--port",
]
MOVES = {
    "heterogeneity": [0, 0.25, 0.5, 0.75, 1],
    "tau": [10, 20, 50, 100, 200],
    "eta": [0.05, 0.1, 0.2, 0.3],
    "agents": [4, 6, 9, 12],
}
# The release's own visitors make the same moves with its controls.
RELEASED_CLASS = """
import statistics, sys
from concurrent.futures import ThreadPoolExecutor
from benchmarks.classroom import attend

url, first, count = sys.argv[1], *map(int, sys.argv[2:])
visits = ThreadPoolExecutor(count).map(attend, [url] * count, range(first, first + count))
print(statistics.median(wait for each in visits for wait in each))
"""


def attend(url: str, seed: int) -> list[float]:
    """Each visitor has a seed of their own, so shares no result. Returns the waits."""
    rng, expected, waits = random.Random(seed), fq.Experiment(seed=seed), []
    request, controls, session = BackMsg(), "", ""
    request.rerun_script.query_string = f"x={to_token(expected)}"
    address = url.replace("http", "ws") + "_stcore/stream"
    with connect(
        address, proxy=None, max_size=None, open_timeout=120, ping_interval=None
    ) as socket:
        for count in range(1, 2 + CHANGES):
            begin, charts, seen = time.perf_counter(), 0, None
            socket.send(request.SerializeToString())
            while not (message := ForwardMsg.FromString(socket.recv(120))).HasField(
                "script_finished"
            ):
                element = message.delta.new_element
                kind = element.WhichOneof("type")
                assert kind not in ("exception", "alert"), element
                if kind == "bidi_component":
                    data = json.loads(element.bidi_component.json)
                    charts += data["module"] == "workbench/workbench"
                    if data["module"] == "page/controls_view":
                        controls, session = element.bidi_component.id, data["receipt"]["session"]
                    if data["module"] == "page/address":
                        seen = from_token(json.loads(data["json"])["query"]["x"])
            assert charts == 1 and seen == expected, "a visitor saw settings that were not theirs"
            waits.append(time.perf_counter() - begin)

            name = rng.choice(list(MOVES))
            value = rng.choice([each for each in MOVES[name] if each != expected.value(name)])
            expected = expected.replace(**{name: value})
            del request.rerun_script.widget_states.widgets[:]
            change = [count, {"set": name, "value": f"{value:g}"}]
            events = {"events": {"session": session, "sender": "visitor", "list": [change]}}
            request.rerun_script.widget_states.widgets.add(
                id=controls, json_value=json.dumps(events)
            )
    return waits


def classroom() -> None:
    memory, waits = [], []
    with ExitStack() as stack:
        folder = stack.enter_context(checked_out())
        pool = stack.enter_context(ThreadPoolExecutor(VISITORS))
        old_url, _ = stack.enter_context(dashboard(FEW_FILES, cwd=folder))
        url, server = stack.enter_context(dashboard(FEW_FILES))
        for first in range(1, CLASSES * VISITORS, VISITORS):
            command = [sys.executable, "-c", RELEASED_CLASS, old_url, str(first), str(VISITORS)]
            released = float(subprocess.check_output(command, cwd=folder))
            visits = pool.map(attend, [url] * VISITORS, range(first, first + VISITORS))
            waits.append((median(wait for each in visits for wait in each), released))
            memory.append(psutil.Process(server.pid).memory_info().rss / 1e9)
    course = ", ".join(f"{each:.2f}" for each in memory)
    report(
        f"server memory over {CLASSES} classes of {VISITORS}, in GB", max(memory), "< 1.5", course
    )
    now, then = map(median, zip(*waits, strict=True))
    detail = f"{now:.1f} and {then:.1f} s; no error, no mix-up"
    report("median wait, all moving at once: now ÷ release", now / then, "≤ 0.5", detail)
