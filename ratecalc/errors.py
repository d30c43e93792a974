"""The two ways ratecalc declines to answer.

A message names an argument as a Python caller writes it, in backquotes: `subject_to`, `tail=3`.
The command line turns each into its flag.
"""

import re
from collections.abc import Container


class InputError(ValueError):
    """The input is malformed or out of range. The command line exits with 2."""


class Undecided(Exception):
    """The input is well formed, but no answer could be proved. The command line exits with 3."""


def with_flags(message: str, flags: Container[str] | None = None) -> str:
    """The message as the command line words it. `flags` limits which names are changed."""

    def as_flag(argument: re.Match[str]) -> str:
        flag, value = "--" + argument[1].rstrip("_").replace("_", "-"), argument[2]
        if flags is not None and flag not in flags:
            return argument[0]
        if (flag, value) == ("--shrinking", "False"):
            return "--growing"
        if value in (None, "True"):
            return flag
        return f"{flag} " + (value if " " in value else value.strip("'\""))

    return re.sub(r"`(\w+)(?:=([^`]+))?`", as_flag, message)


def in_one_line(error: BaseException) -> str:
    """An error's type, and the first line of its message."""
    first_line = str(error).strip().partition("\n")[0][:300]
    return f"{type(error).__name__}: {first_line}".removesuffix(": ")
