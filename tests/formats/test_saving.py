import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.formats import documents
from fedq_core.formats.answers import Answers
from fedq_core.formats.files import WRITERS, read_paths
from fedq_core.runs.budget import export_cost, reading_cost
from fedq_core.runs.import_export import environment_in, mdp_file
from tests.helpers import SAMPLES, awkward_mdp

SHORT = fq.Experiment(steps=50, runs=2)
SAVERS = {
    "experiment.json": SHORT.save,
    **{
        f"mdp.{end}": lambda path: fq.save_mdp(awkward_mdp(0), path)
        for end in ("csv", "npz", "json")
    },
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_full_disk_leaves_the_old_file(name, tmp_path, monkeypatch):
    def fill_up(path, data):
        with path.open("wb") as file:
            file.write(data[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / name).write_text("the good file")
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(fq.InputError, match="No space left"):
        SAVERS[name](path)
    assert path.read_text() == "the good file" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", SAVERS)
def test_what_could_not_be_loaded_is_not_saved(name, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 100)
    with pytest.raises(fq.InputError, match="To be opened again"):
        SAVERS[name](tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_saving_keeps_a_link_and_the_mode(tmp_path):
    (real := tmp_path / "real.json").touch(0o600)
    (link := tmp_path / "link.json").symlink_to(real)
    SHORT.save(link)
    assert link.is_symlink() and fq.Experiment.load(real) == SHORT
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_dense_experiment_of_a_million_outcomes_reopens(tmp_path):
    rng = np.random.default_rng(0)
    mdp = fq.MDP.from_arrays(rng.dirichlet(np.ones(500), (500, 4)), rng.random((500, 4)), 0.9)
    (experiment := fq.Experiment(environment=mdp)).save(path := tmp_path / "dense.json")
    assert path.stat().st_size < 32e6 and fq.Experiment.load(path) == experiment


def test_a_file_managers_clutter_is_not_another_study(tmp_path):
    for name in (".DS_Store", "Thumbs.db"):
        (tmp_path / name).touch()
    assert len(fq.sweep(SHORT, {"tau": [5]}, out=tmp_path)) == 3


def test_an_empty_description_is_named(tmp_path):
    (tmp_path / "study.json").touch()
    with pytest.raises(fq.InputError, match=r"study\.json"):
        fq.sweep(SHORT, {"tau": [5]}, out=tmp_path)


def test_threads_share_a_folder_or_are_refused(tmp_path):
    def sweep(taus):
        try:
            return fq.sweep(SHORT, {"tau": taus}, out=tmp_path)["error"].tolist()
        except fq.InputError as error:
            return str(error)

    with ThreadPoolExecutor(6) as pool:
        ends = list(pool.map(sweep, [range(1, 9), range(2, 9)] * 3))
    winners, losers = sorted([ends[::2], ends[1::2]], key=lambda each: isinstance(each[0], str))
    assert winners[0] == winners[1] == winners[2] and isinstance(winners[0], list)
    assert all("a different study" in each for each in losers)


def test_files_with_a_drawing_a_team_and_hazards_reopen():
    """Version 1 of each format, with the fields that fedq 2 added."""
    experiment = fq.Experiment.load(SAMPLES / "experiment-v1-more.json")
    assert (experiment.faulty, experiment.pace, experiment.starts) == (
        1,
        (None, 0.5),
        (None, "worn"),
    )
    errors = fq.run(experiment).summary()["error"]
    assert errors.tolist() == pytest.approx(
        [5.5555465631680025, 4.941614707504749, 5.6940633415135], rel=1e-9
    )
    found = read_paths(SAMPLES / "mdp-v1-drawn.csv", Answers())
    assert environment_in(found) == experiment.environment
    assert fq.load_starts(SAMPLES / "team-v1.csv", found.mdp)[1].tolist() == [0, 1, 0]


@pytest.mark.parametrize("ending", WRITERS)
@pytest.mark.parametrize("label", ["{}", "état, très | long {}"])
def test_an_mdp_is_offered_only_if_there_is_the_memory_to_open_it_again(ending, label):
    rng, S = np.random.default_rng(0), 70
    moves, rewards = rng.dirichlet(np.ones(S), (S, 4)), -rng.random((S, 4, S)) / 1e5
    mdp = fq.MDP.from_arrays(moves, rewards, gamma=0.9, states=[label.format(s) for s in range(S)])
    experiment = SHORT.replace(environment=mdp)
    needed = reading_cost([mdp_file(experiment, ending)]).megabytes
    assert needed <= export_cost(experiment, mdp, ending).megabytes < 2 * needed
