"""axe-core finds nothing serious in our own markup."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.experiment.environments import CATALOGUE

SHORT = fq.example("blessing").replace(steps=900, runs=2)
MACHINE = SHORT.replace(environment=CATALOGUE["Machine repair"], agents=3, faulty=1)
OURS = "[class^=fedq-], [class*=' fedq-'], [data-testid^=stBidiComponent]"
OF_COLOUR = ["color-contrast", "link-in-text-block"]  # the rules that a theme can break
VIEWS = [
    ("", SHORT, {"why": "on"}),
    ("", MACHINE, {"best": "on"}),
    ("", SHORT, {"mode": "world"}),
    ("", MACHINE, {"mode": "world"}),
    ("", MACHINE, {"mode": "world", "editor": "table", "more": "on", "beyond": "on"}),
    ("", SHORT.replace(off=[1]), {"mode": "team"}),
    ("", MACHINE, {"mode": "team"}),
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
    here.page.evaluate(Axe().axe_script)
    for scheme, rules in (("light", {}), ("dark", {"runOnly": OF_COLOUR})):
        here.page.emulate_media(color_scheme=scheme)
        expect(here.page.locator(".stApp")).to_have_css("color-scheme", scheme)
        here.settle()
        options = rules | {"resultTypes": ["violations"]}
        result = here.page.evaluate("all => axe.run(...all)", [OURS, options])
        assert result["passes"]
        assert [
            (scheme, rule["id"], node["html"], node["failureSummary"])
            for rule in result["violations"]
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ] == []
