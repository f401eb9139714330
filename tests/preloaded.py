"""What a dashboard loads before it serves. The tests fork their servers from a process that has."""

from streamlit.web import bootstrap  # noqa: F401

import fedq_core as fq
from fedq_core import cli  # noqa: F401
from fedq_core.learning.compiled import warmup
from fedq_core.teaching import paper
from fedq_core.ui.views import explore, inside, lessons, sweeps  # noqa: F401

paper.DRAWS = 2  # each takes as long as all three figures
warmup.compile_kernels()
fq.run(fq.example("blessing"))
