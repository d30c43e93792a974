"""The command line. Each command parses options, makes one library call, and renders.

It may import any package, but does so only when a command runs, so that --help is quick. Errors
and warnings from the library name Python's arguments, which are turned into flags here.
"""

from __future__ import annotations

import io
import logging
import sys
from importlib import import_module
from typing import Any

import click

from ratecalc import __version__
from ratecalc.errors import InputError, Undecided, with_flags

from .options import CompletedText

_JOBS = {
    "Work on your own bound": (
        *("balance", "check", "invert", "compare", "derive", "explore", "catalogue"),
    ),
    "Use the paper and the lecture": (
        *("optimal", "export", "samples", "bound", "show", "approximate", "complexity"),
    ),
    "Test a rate": ("validate", "sweep", "slope"),
    "Rank the rows of a table": ("fit", "predict"),
}
_COMMANDS = [name for names in _JOBS.values() for name in names]


class _BadInput(click.ClickException):
    exit_code = 2


class _NoVerdict(click.ClickException):
    exit_code = 3


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Names from a user's table can be in any script, which the locale's encoding may lack.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command = import_module(f"{__name__}.{cmd_name}").command
        for parameter in command.params:
            if parameter.type is click.STRING:
                parameter.type = CompletedText()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(map(len, _COMMANDS))
        for job, names in _JOBS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(job):
                formatter.write_dl(
                    [(f"{c.name:{longest}}", c.get_short_help_str(78)) for c in commands]
                )

    def invoke(self, ctx: click.Context) -> Any:
        def reword(record: logging.LogRecord) -> bool:
            record.msg, record.args = self._with_flags(record.getMessage(), ctx), ()
            return True

        logger = logging.getLogger("ratecalc")
        logger.addFilter(reword)
        ctx.call_on_close(lambda: logger.removeFilter(reword))
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(self._with_flags(str(error), ctx)) from error
        except Undecided as error:
            raise _NoVerdict(self._with_flags(f"can't decide: {error}", ctx)) from error

    def _with_flags(self, message: str, ctx: click.Context) -> str:
        """Only a real option is turned into a flag, since a user's text may hold backquotes."""
        commands = filter(None, (self.get_command(ctx, name) for name in _COMMANDS))
        return with_flags(message, {flag for c in commands for p in c.params for flag in p.opts})


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="ratecalc")
def main() -> None:
    """Balance a learning-theory bound, prove the rate, and test it by training.

    Exit status: 0 for an answer, 2 for bad input, 3 for what can't be decided.

    \b
    Start with:  ratecalc optimal --r 2 --d 3
                 ratecalc balance "h^4 + 1/(n h)" --over h
    Completion:  eval "$(_RATECALC_COMPLETE=bash_source ratecalc)"
    """
