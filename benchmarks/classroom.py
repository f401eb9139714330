"""A hundred visitors at once over loopback, on a server that starts with few open files."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

import fedq_core as fq
from benchmarks.timing import report
from fedq_core.experiment.links import from_token, to_token
from tests.processes import FEDQ, dashboard

VISITORS, CHANGES, CLASSES = 100, 5, 5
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
    with dashboard(FEW_FILES) as (url, server), ThreadPoolExecutor(VISITORS) as pool:
        for number in range(CLASSES):
            seeds = range(1 + number * VISITORS, 1 + (number + 1) * VISITORS)
            waits += [wait for each in pool.map(attend, [url] * VISITORS, seeds) for wait in each]
            memory.append(psutil.Process(server.pid).memory_info().rss / 1e9)
    course = ", ".join(f"{each:.2f}" for each in memory)
    report(
        f"server memory over {CLASSES} classes of {VISITORS}, in GB", max(memory), "< 1.5", course
    )
    report(
        "median wait with all moving at once, in seconds", median(waits), "", "no error, no mix-up"
    )
