import multiprocessing
import sys
import time

import pytest

import fedq_core as fq
from fedq_core.sweeps.folder import Folder
from fedq_core.sweeps.study import Study


def claim(path, tau):
    describe = Folder._describe
    Folder._describe = lambda self: time.sleep(0.3) or describe(self)  # so that the two overlap
    try:
        Folder(path, Study(fq.Experiment(), {"tau": (tau,)}))
    except fq.InputError as error:
        sys.exit(2 if "different study" in str(error) else 1)


@pytest.mark.skipif(sys.platform != "linux", reason="It forks.")
def test_of_two_processes_that_start_different_studies_in_one_folder_one_is_refused(tmp_path):
    fork = multiprocessing.get_context("fork")
    both = [fork.Process(target=claim, args=(tmp_path / "new", tau)) for tau in (1, 2)]
    for process in both:
        process.start()
    for process in both:
        process.join(60)
    assert sorted(process.exitcode for process in both) == [0, 2]
