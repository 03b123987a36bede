"""Muscle lengths, moment arms, effort and dynamics. Units are metres, seconds, degrees and newtons, with Y up."""

from ._errors import Error, SinewWarning
from ._model import Model, Sequence, Simulation, Table
from ._pose import Picture, Pose

__all__ = ["Error", "Model", "Picture", "Pose", "Sequence", "Simulation", "SinewWarning", "Table"]
