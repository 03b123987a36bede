"""A model, and the motions that play on it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Path, Place, finite_array, frame_times, named, number, place, weights
from ._errors import Error
from ._pose import Pose

# Columns of one length, named as in the command's CSV files. `pandas.DataFrame(table)` takes it as it is.
Table = dict[str, NDArray[np.float64]]
MODES = ("limp", "driven", "tracking")
# Seconds of dynamics, where no sequence says.
USUAL_DURATION = 3.0


@dataclass(frozen=True)
class Simulation:
    """What `Model.simulate` returns. The error is in degrees, and the assist in body weights."""

    table: Table
    rms_error: float
    mean_assist: float
    peak_assist: float
    fell_at: float | None


class Sequence:
    """A motion that was compiled for one model. `Model.sequence` makes it."""

    def __init__(
        self, model: "Model", path: str, clip: str | None, map: Path | None, sources: "_native.Sources | None" = None
    ) -> None:
        self.model = model
        self._arguments = (path, clip, map)
        self._native = model._native.sequence(path, clip, map, sources)
        self.name = self._native.name()
        self.duration = self._native.duration()

    def table(self, fps: float = 30) -> Table:
        """`time`, each coordinate, and `MUSCLE.contraction` and `MUSCLE.length`."""
        return self.model._native.play(self._native, frame_times(self.duration, fps))

    def __repr__(self) -> str:
        return f"<sinew.Sequence {self.name!r}, {self.duration:g} s>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Sequence, (self.model, *self._arguments, self._native.sources)


class Model:
    """A skeleton with its muscles. It never changes, so threads can share it. A pickle holds all its files."""

    def __init__(self, path: Path, _sources: "_native.Sources | None" = None) -> None:
        self._path = os.fspath(path)
        self._native = _native.Model(self._path, _sources)
        self._names = self._native.names()

    @staticmethod
    def load(path: Path) -> "Model":
        """A skeleton file, an OpenSim or a MuJoCo model, or a glTF or a BVH character."""
        return Model(path)

    @staticmethod
    def from_toml(text: str) -> "Model":
        """A skeleton that names no other file."""
        return Model("skeleton.toml", {"skeleton.toml": text.encode()})

    @property
    def coordinate_names(self) -> list[str]:
        return list(self._names[0])

    @property
    def muscle_names(self) -> list[str]:
        return list(self._names[1])

    @property
    def bone_names(self) -> list[str]:
        return list(self._names[2])

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Each coordinate's least and greatest value. They are infinite where it has no limit."""
        return {name: (least, most) for name, (least, most) in zip(self._names[0], self._native.ranges())}

    def sequence(self, path: Path, *, clip: str | None = None, map: Path | None = None) -> Sequence:
        """A sequence file, a recording (.mot, .sto, .csv), or a clip (.bvh, .glb, .gltf), which is retargeted."""
        return Sequence(self, os.fspath(path), clip, map)

    def pose(
        self,
        *,
        contract: Mapping[str, float] | None = None,
        coordinates: Mapping[str, float] | None = None,
        goals: Mapping[str, float] | None = None,
        reach: Mapping[Place, ArrayLike] | None = None,
        sequence: Sequence | None = None,
        time: float = 0,
    ) -> Pose:
        """The sequence at `time`, with `contract` on top and `coordinates` set outright.

        `goals` are values for coordinates and `reach` positions for bones, which the muscles then take them to.
        """
        points = [(*place(where), finite_array("a position", at, 3, 1).tolist()) for where, at in (reach or {}).items()]
        posing = (named(contract, 0, 1), named(coordinates), named(goals), points)
        return self._pose(sequence, number("the time", time, 0), posing)

    def _pose(self, sequence: Sequence | None, time: float, posing: "_native.Posing") -> Pose:
        native = self._native.pose(None if sequence is None else self._own(sequence), time, posing)
        return Pose(self, native, partial(self._pose, sequence, time, posing))

    def lengths(self, q: ArrayLike) -> NDArray[np.float64]:
        """From (frames, coordinates) in degrees or metres, to (frames, muscles) in metres."""
        return self._measure(q, (len(self._names[1]),))

    def moment_arms(self, q: ArrayLike) -> NDArray[np.float64]:
        """From (frames, coordinates) to (frames, muscles, coordinates), in metres per radian or per metre."""
        return self._measure(q, (len(self._names[1]), len(self._names[0])))

    def _measure(self, q: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
        frames = finite_array("q", q, len(self._names[0]), 2)
        results = np.empty(frames.shape[:-1] + shape)
        self._native.measure(frames, results, len(shape) == 2)
        return results

    def loads(
        self,
        sequence: Sequence,
        *,
        forces: Path | None = None,
        filter: float | None = None,
        hold: Mapping[Place, float] | None = None,
        reserve: float | None = None,
        fps: float = 30,
    ) -> Table:
        """The table of `sinew loads`, whose flags these are. A recording keeps its own frames and its own clock."""
        loading = (weights(hold), forces, filter, reserve)
        return self._native.loads(self._own(sequence), loading, number("fps", fps, 1e-9))

    def simulate(
        self,
        start: Sequence | Pose | None = None,
        *,
        mode: Literal["limp", "driven", "tracking"] = "tracking",
        duration: float | None = None,
        assist: float | None = None,
        step: float | None = None,
        hold: Mapping[Place, float] | None = None,
        fps: float = 30,
    ) -> Simulation:
        """Gives the body weight, under a sequence or from a pose. Its table also has activations and forces."""
        if mode not in MODES:
            raise Error(f"`{mode}` is no mode of dynamics: use one of {', '.join(MODES)}")
        self._refuse_foreign(start)
        sequence = start._native if isinstance(start, Sequence) else None
        pose = start._native if isinstance(start, Pose) else None
        seconds = (sequence and sequence.duration()) or USUAL_DURATION if duration is None else duration
        times = frame_times(number("the duration", seconds, 0, 600), fps)
        table, report = self._native.simulate(sequence, pose, (mode, assist, step, weights(hold)), times)
        return Simulation(table, *report)

    def export(self, path: Path, *sequences: Sequence, fps: float = 30, bones_only: bool = False) -> None:
        """Writes a .glb, .gltf, .bvh, .csv or .mot file. Only glTF holds more than the first sequence."""
        self._native.export(path, [self._own(own) for own in sequences], number("fps", fps, 1e-9), bones_only)

    def _own(self, sequence: Sequence) -> _native.Sequence:
        if not isinstance(sequence, Sequence):
            raise Error(f"{sequence!r} is no sequence: load one with `model.sequence(path)`")
        self._refuse_foreign(sequence)
        return sequence._native

    def _refuse_foreign(self, made: Sequence | Pose | None) -> None:
        """A copy of this model, such as one from another pickle, counts as this one."""
        if made is not None and made.model is not self and made.model._native.sources != self._native.sources:
            raise Error(f"{made!r} belongs to another model: make it again with this one")

    def __repr__(self) -> str:
        return f"<sinew.Model {self._path!r}, {len(self._names[2])} bones, {len(self._names[1])} muscles>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._path, self._native.sources)
