"""The package's exception and its warning."""

import warnings


class Error(ValueError):
    """Bad input. Its text has the remedy, and `file` and `line` say where it is, if that is in a file."""

    def __init__(self, text: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(text)
        self.file = file
        self.line = line


class SinewWarning(UserWarning):
    """Something that may make a result doubtful, such as a missed goal."""


def warn(text: str) -> None:
    warnings.warn(text, SinewWarning, stacklevel=3)
