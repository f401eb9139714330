"""Sweeps: how the result depends on one or two settings."""

from fedq_core.checks import InputError
from fedq_core.experiments.findings import sweep_caveats, sweep_findings
from fedq_core.experiments.sweeping import as_frame
from fedq_core.ui import shell, sweeps, tables, text
from fedq_core.ui.work import Waiting

with shell.page("Sweeps") as experiment:
    study = sweeps.design(experiment)
    try:
        finished = sweeps.compute(study)
    except (InputError, Waiting) as reason:
        if isinstance(reason, InputError):
            text.refuse(reason)
        sweeps.command(study, expanded=True)
    else:
        if finished:
            results = as_frame(finished)
            text.say(*sweep_findings(study, results), kind="verdict")
            text.say(*sweep_caveats(study, results), kind="note")
            sweeps.take_away(study, finished)
            tables.results(results, list(study.vary))
        sweeps.command(study, expanded=False)
