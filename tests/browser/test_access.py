"""axe-core finds nothing serious in our own markup."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.experiment.environments import CATALOGUE

SHORT = fq.example("blessing").replace(steps=900, runs=2)
MACHINE = SHORT.replace(environment=CATALOGUE["Machine repair"], agents=3, faulty=1)
OURS = "[class^=fedq-], [class*=' fedq-'], [data-testid^=stBidiComponent]"
VIEWS = [
    ("", SHORT, {"why": "on"}),
    ("", MACHINE, {"best": "on"}),
    ("Environment", SHORT, {}),
    ("Environment", MACHINE, {}),
    ("Environment", MACHINE, {"editor": "table", "more": "on", "beyond": "on"}),
    ("Agents", SHORT.replace(off=[1]), {}),
    ("Agents", MACHINE, {}),
    ("Inside_a_round", SHORT, {}),
    ("Sweeps", SHORT, {"x1": "tau", "at_tau": "10, 100"}),
    ("Lessons", None, {"lesson": "together"}),
    ("Lessons", None, {"lesson": "trust"}),
    ("", SHORT, {"deck": "story", "challenge": "upload-budget"}),
    ("Paper", None, {}),
]


@pytest.mark.parametrize(("path", "experiment", "view"), VIEWS, ids=[each[0] for each in VIEWS])
def test_a_page_in_both_themes(visit, path, experiment, view):
    here = visit(path, experiment, **view)
    for scheme in ("light", "dark"):
        here.page.emulate_media(color_scheme=scheme)
        expect(here.page.locator(".stApp")).to_have_css("color-scheme", scheme)
        here.settle()
        result = Axe().run(here.page, context=OURS).response
        assert result["passes"]
        assert [
            (scheme, rule["id"], node["html"], node["failureSummary"])
            for rule in result["violations"]
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ] == []
