"""The folder of a study. Every file is written atomically, so a killed sweep can resume."""

import json
import os
import platform
import threading
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from fedq_core.base.checks import InputError
from fedq_core.base.words import listed, shown
from fedq_core.experiment.experiment import Experiment
from fedq_core.formats.cells import escaped
from fedq_core.formats.documents import PARTIAL, parse_document, read_bytes, write_bytes
from fedq_core.sweeps.study import FORMAT, VERSION, Rows, Study

if TYPE_CHECKING:
    import pandas as pd

CLUTTER = ("thumbs.db", "desktop.ini")  # that a file manager leaves, as it does hidden files
PER_RUN_COLUMNS = ["final_errors", "resampled_steps"]

_opening = threading.Lock()


class Folder:
    def __init__(self, path: str | os.PathLike[str], study: Study) -> None:
        self.path, self.study = Path(path), study
        self._described, self._captured = study.to_dict(), study.captured()
        with _opening:
            self._open()
        self.write("experiment.json", study.experiment.to_json())

    def _open(self) -> None:
        described, marker = self._described, self.path / "study.json"
        held = [each.name for each in self.path.iterdir()] if self.path.is_dir() else []
        if marker.name in held:
            try:
                found = parse_document(read_bytes(marker), FORMAT, VERSION)
                # Parsing fills in the settings that a later release has added.
                found["experiment"] = Experiment.from_dict(found.get("experiment", {})).to_dict()
            except InputError as error:
                raise InputError(f"In {shown(str(marker), 200)}: {error}") from None
            differing = [key for key in described if found.get(key) != described[key]]
            stored = found.get("captured", {})  # a folder need not have them
            edited = [path for path in stored if self._captured.get(path) != stored[path]]
            if edited and not differing:
                differing = [f"rules ({listed(edited, 3)})"]
            if differing:
                raise InputError(
                    f"{self._name} holds a different study: its {listed(differing)} "
                    "differ from this one's. Choose another folder."
                )
            self._captured = stored
        elif any(n[0] != "." and not n.lower().endswith((PARTIAL, *CLUTTER)) for n in held):
            raise InputError(f"{self._name} holds other files. Choose a new or an empty folder.")
        else:
            self._describe()

    def finished(self) -> dict[int, Rows]:
        """The points that are on disk. One that cannot be read is computed again."""
        points = {}
        for index in range(len(self.study.points)):
            try:
                points[index] = json.loads((self.path / _point_file(index)).read_bytes())["rows"]
            except (OSError, ValueError, KeyError, TypeError):
                continue
        return points

    def save_point(self, index: int, rows: Rows) -> None:
        # What a rule changes as it runs, such as a count of its calls, is no setting of it.
        now = self.study.captured() if self._captured else {}
        if not self._captured.items() <= now.items():
            self._captured = dict(self._captured.items() & now.items())
            self._describe()
        self.write(_point_file(index), json.dumps({"rows": rows}))

    def save_results(self, frame: "pd.DataFrame") -> None:
        runs = frame[[*self.study.vary, "method", "final_errors"]].explode("final_errors")
        runs.insert(runs.shape[1] - 1, "run", runs.groupby(level=0).cumcount())
        self.write("results.csv", to_csv(frame))
        self.write("runs.csv", to_csv(runs.rename(columns={"final_errors": "error"})))
        self.write("versions.json", json.dumps(versions(), indent=2) + "\n")

    def write(self, name: str, text: str) -> None:
        target = self.path / name
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write to {self._name}: {error.strerror}.") from None
        write_bytes(target, text.encode())

    def _describe(self) -> None:
        captured = {"captured": self._captured} if self._captured else {}
        self.write("study.json", json.dumps(self._described | captured))

    @property
    def _name(self) -> str:
        return shown(str(self.path), 200)


def to_csv(frame: "pd.DataFrame") -> str:
    """A frame of results, with the names of users' rules kept as text for spreadsheets."""
    tidy = frame.drop(columns=PER_RUN_COLUMNS, errors="ignore")
    return str(
        tidy.assign(method=tidy["method"].map(escaped)).to_csv(index=False, lineterminator="\n")
    )


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in ("fedq", "numpy", "scipy", "numba", "gymnasium", "pandas", "plotly"):
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            found[name] = "not installed"
    return found


def _point_file(index: int) -> str:
    return f"points/{index:05d}.json"
