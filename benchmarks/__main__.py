"""`make bench`, or `make bench ARGS="scaling latency"` for some parts."""

import platform
import sys

from benchmarks import classroom, dials, engine, extremes, latency, library, release
from fedq_core.learning.compiled.warmup import compile_kernels
from fedq_core.learning.pool import thread_count
from fedq_core.sweeps.folder import versions

PARTS = {
    "baseline": engine.against_the_baseline,
    "release": release.against_the_release,
    "loop": engine.against_a_bare_loop,
    "hazards": engine.hazards,
    "greed": engine.greed_and_model,
    "tuning": engine.tuning,
    "scaling": engine.scaling,
    "solving": library.solving,
    "analysis": library.analysis,
    "dials": dials.dials,
    "files": library.files,
    "sweeps": library.sweeps,
    "map": library.winners_map,
    "estimates": library.estimates,
    "extremes": extremes.extremes,
    "latency": latency.latency,
    "live": latency.live,
    "classroom": classroom.classroom,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"The parts are {', '.join(PARTS)}, not {', '.join(unknown)}.")
print(f"{thread_count()} threads on {platform.machine()}; {versions()}")
compile_kernels()
for name in sys.argv[1:] or PARTS:
    print(name)
    PARTS[name]()
