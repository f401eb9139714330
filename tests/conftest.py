import gc

import pytest
from hypothesis import HealthCheck, settings

import fedq_core as fq

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # so that no collection goes through the libraries again


def pytest_make_parametrize_id(val, argname):
    """A workbook's bytes hold the time, and parallel workers must agree on every test's name."""
    return argname if isinstance(val, bytes) else None


def pytest_assertrepr_compare(left, right):
    if isinstance(left, fq.Experiment) and isinstance(right, fq.Experiment):
        differing = [
            f"{name}: {x} ≠ {getattr(right, name)}" for name, x in left if x != getattr(right, name)
        ]
        return ["the experiments are equal", *differing]


@pytest.fixture(scope="session", autouse=True)
def link_store_of_its_own(tmp_path_factory):
    """For the servers that the tests start, too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEDQ_STORE", str(tmp_path_factory.mktemp("store")))
        yield
