"""Checks arguments before they reach the native half."""

import math
import os
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import Error

Path = str | os.PathLike[str]
# A bone's middle, or a bone and a place from 0 at its start to 1 at its end.
Place = str | tuple[str, float]
MOST_FRAMES = 10_000_000


def number(what: str, value: float, least: float = -1e9, most: float = 1e9) -> float:
    if not least <= value <= most:
        raise Error(f"{what} cannot be {value}: give a number from {least:g} to {most:g}")
    return float(value)


def named(values: Mapping[str, float] | None, least: float = -1e9, most: float = 1e9) -> list[tuple[str, float]]:
    pairs = [] if values is None else values.items()
    return [(name, number(f"`{name}`", value, least, most)) for name, value in pairs]


def place(given: Place) -> tuple[str, float]:
    return (given, 0.5) if isinstance(given, str) else (given[0], number(f"a place along `{given[0]}`", given[1]))


def weights(hold: Mapping[Place, float] | None) -> list[tuple[str, float, float]]:
    return [(*place(where), kilograms) for where, kilograms in (hold or {}).items()]


def finite_array(what: str, values: ArrayLike, last_axis: int, most_axes: int) -> NDArray[np.float64]:
    """In C order, with `last_axis` values along its last axis."""
    try:
        array = np.require(values, np.float64, ["C", "A", "E"])
    except (TypeError, ValueError) as cause:
        raise Error(f"{what} must be an array of numbers: {cause}") from cause
    if not 1 <= array.ndim <= most_axes or array.shape[-1] != last_axis:
        wanted = f"({last_axis},)" + (f" or (frames, {last_axis})" if most_axes > 1 else "")
        raise Error(f"{what} has the shape {array.shape}: give one of the shape {wanted}")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise Error(f"{what} has a NaN or an infinity at {where}: fill the gap, or leave that frame out")
    return array


def frame_times(duration: float, fps: float) -> list[float]:
    """From 0 to the duration itself."""
    count = math.ceil(number("the duration", duration, 0) * number("fps", fps, 1e-9) - 1e-9)
    if count > MOST_FRAMES:
        raise Error(f"this would have {count} frames, over the limit of {MOST_FRAMES}: lower fps")
    return [min(frame / fps, duration) for frame in range(count + 1)]
