"""The folder of a study. Every file is written atomically, so a killed sweep can resume."""

import json
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from fedq_core.base.checks import InputError, located
from fedq_core.base.words import listed, shown
from fedq_core.experiment import stored
from fedq_core.experiment.experiment import Experiment
from fedq_core.formats.cells import escaped
from fedq_core.formats.documents import PARTIAL, parse_document, read_bytes, write_bytes
from fedq_core.sweeps.study import FORMAT, VERSION, Rows, Study

if TYPE_CHECKING:
    import pandas as pd

CLUTTER = ("thumbs.db", "desktop.ini", PARTIAL)  # left by a file manager, or by a killed write
POINT = "points/{:05d}.json"
PER_RUN_COLUMNS = ["final_errors", "resampled_steps"]


class Folder:
    def __init__(self, path: str | os.PathLike[str], study: Study) -> None:
        self.path, self.study, self._name = Path(path), study, shown(os.fspath(path), 200)
        self._described, self._captured = study.to_dict(), study.captured()
        marker = self.path / "study.json"
        with self._writing():
            held = [each.name.lower() for each in self.path.glob("[!.]*")]
            if not marker.exists() and not all(name.endswith(CLUTTER) for name in held):
                raise InputError(f"{self._name} holds other files. Choose a new or an empty one.")
            self.path.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path / ".lock"):  # of two studies that start at once, one gets it
                if marker.exists():
                    self._resume(marker)
                else:
                    self._describe()
        self.write("experiment.json", study.experiment.to_json())

    def _resume(self, marker: Path) -> None:
        with located(shown(str(marker), 200)):
            written = parse_document(read_bytes(marker), FORMAT, VERSION)
            found = stored.study(written, Experiment.from_dict, self.study.vary)
        differing = [key for key, value in self._described.items() if found.get(key) != value]
        captured = found.get("captured", {})  # a folder need not have them
        edited = [path for path in captured if self._captured.get(path) != captured[path]]
        if differing or edited:
            what = listed(differing) or f"rules ({listed(edited, 3)})"
            raise InputError(
                f"{self._name} holds a different study: its {what} differ from this one's. "
                "Choose another folder."
            )
        self._captured = captured
        if template := stored.template(written):
            self.study = replace(self.study, template=template)
            self._described = {key: written[key] for key in self._described if key in written}

    def finished(self) -> dict[int, Rows]:
        """The points that are on disk. One that cannot be read is computed again."""
        points = {}
        for index in range(len(self.study.points)):
            with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
                rows = json.loads((self.path / POINT.format(index)).read_bytes())["rows"]
                points[index] = stored.point(rows, self.study.vary)
        return points

    def save_point(self, index: int, rows: Rows) -> None:
        # What a rule changes as it runs, such as a count of its calls, is no setting of it.
        now = self.study.captured() if self._captured else {}
        if not self._captured.items() <= now.items():
            self._captured = dict(self._captured.items() & now.items())
            self._describe()
        self.write(POINT.format(index), json.dumps({"rows": rows}))

    def save_results(self, frame: "pd.DataFrame") -> None:
        runs = frame[[*self.study.vary, "method", "final_errors"]].explode("final_errors")
        runs.insert(runs.shape[1] - 1, "run", runs.groupby(level=0).cumcount())
        self.write("results.csv", to_csv(frame))
        self.write("runs.csv", to_csv(runs.rename(columns={"final_errors": "error"})))
        self.write("versions.json", json.dumps(versions(), indent=2) + "\n")

    def write(self, name: str, text: str) -> None:
        with self._writing():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(self.path / name, text.encode())

    def _describe(self) -> None:
        captured = {"captured": self._captured} if self._captured else {}
        self.write("study.json", json.dumps(self._described | captured))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Cannot write to {self._name}: {error.strerror}.") from None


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
