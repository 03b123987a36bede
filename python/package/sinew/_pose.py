"""One pose, and a picture of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Path, Place, number, weights

if TYPE_CHECKING:
    from ._model import Model


@dataclass(frozen=True)
class Picture:
    """A PNG, which a notebook shows."""

    png: bytes = field(repr=False)

    def save(self, path: Path) -> None:
        FilePath(path).write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png


class Pose:
    """What `Model.pose` returns. As the last line of a notebook's cell, it shows as a picture."""

    def __init__(self, model: "Model", native: _native.Pose, remake: Callable[[], "Pose"]) -> None:
        self.model = model
        self._native = native
        self._remake = remake

    @cached_property
    def coordinates(self) -> dict[str, float]:
        """In degrees or metres."""
        return dict(zip(self.model.coordinate_names, self._native.coordinates()))

    @cached_property
    def contractions(self) -> dict[str, float]:
        """Each muscle's, from 0 to 1."""
        return {name: own[0] for name, own in zip(self.model.muscle_names, self._native.muscles())}

    @cached_property
    def lengths(self) -> dict[str, float]:
        """Of each muscle's whole path, in metres."""
        return {name: own[1] for name, own in zip(self.model.muscle_names, self._native.muscles())}

    @cached_property
    def moment_arms(self) -> dict[str, dict[str, float]]:
        """For each muscle, about each coordinate that it crosses, in metres per radian or per metre."""
        muscles, coordinates = self.model.muscle_names, self.model.coordinate_names
        arms: dict[str, dict[str, float]] = {name: {} for name in muscles}
        for muscle, coordinate, arm in self._native.moment_arms():
            arms[muscles[muscle]][coordinates[coordinate]] = arm
        return arms

    @cached_property
    def bones(self) -> dict[str, NDArray[np.float64]]:
        """Each bone's start and end in the world, as two rows."""
        return dict(zip(self.model.bone_names, np.array(self._native.bones())))

    def loads(self, *, hold: Mapping[Place, float] | None = None, reserve: float | None = None) -> dict[str, float]:
        """What it takes to hold this pose still, by the names of `Model.loads`. `hold` gives kilograms on bones."""
        row = self._native.loads((weights(hold), None, None, reserve))
        return {name: float(values[0]) for name, values in row.items()}

    def picture(
        self,
        *,
        yaw: float = 30,
        pitch: float = 8,
        size: tuple[int, int] = (480, 560),
        effort: bool = False,
        hold: Mapping[Place, float] | None = None,
    ) -> Picture:
        """From so many degrees round to the figure's left, and up. With `effort` or `hold`, colours show the effort."""
        angles = [number("yaw", yaw), number("pitch", pitch, -90, 90)]
        pixels = [int(number("a picture's side", side, 1, 4096)) for side in size]
        loading = (weights(hold), None, None, None) if effort or hold else None
        return Picture(self._native.png(angles, pixels, loading))

    def _repr_png_(self) -> bytes:
        return self.picture().png

    def __repr__(self) -> str:
        return f"<sinew.Pose of {self.model!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, ()
