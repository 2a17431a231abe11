"""The `stsrgl` command: pick a subcommand, and turn every expected failure into one line."""

import argparse
import codecs
import gc
import io
import os
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import ModuleType

from stsrgl.errors import InputError
from stsrgl.files import unwinding_on_signals
from stsrgl.release import __version__

COMMANDS = {
    "app": "Start the dashboard in a browser.",
    "fill": "Fill the gaps in a table, and write the results.",
    "methods": "List the methods and their settings.",
    "reproduce": "Rerun one of the paper's experiments.",
}
# What a shell reports for a program stopped by that signal.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    _spell_out_what_the_output_lacks()
    with unwinding_on_signals():
        return _run(sys.argv[1:] if words is None else words)


def _run(words: Sequence[str]) -> int:
    try:
        try:
            arguments = _parse(words)
            arguments.run(arguments)
        finally:
            sys.stdout.flush()
    except InputError as error:
        return _fail(str(error))
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except OSError as error:
        _discard_output()
        where = f": {error.filename}" if error.filename else ""
        return _fail(f"{error.strerror or error}{where}.")
    except MemoryError:
        return _fail("Out of memory. Use a shorter period or fewer sensors.")
    except KeyboardInterrupt:
        return _fail("Stopped.", _INTERRUPTED)
    return 0


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="stsrgl",
        description="Fill gaps in sensor data, and learn which sensors move together and which "
        "lead.",
        epilog="Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"stsrgl {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in words[:1]:  # the others' imports would only cost time
            module = _command(name)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words or ["--help"])


@cache
def _command(name: str) -> ModuleType:
    """Imports make no garbage, and searching their objects for it takes a quarter of a start."""
    gc.disable()
    try:
        return import_module(f"stsrgl.commands.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _spell_out_what_the_output_lacks() -> None:
    """A Windows pipe is in cp1252, which has no α, and a sensor can be named in any script."""
    codecs.register_error("spell", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell")


def _spelled(error: UnicodeError) -> tuple[str, int]:
    """A Greek letter by its name, and anything else without its accents or as an escape."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    name = unicodedata.name(character, "").split()
    if name[:1] == ["GREEK"] and len(name) == 4:
        text = name[-1].lower().replace("lamda", "lambda")
    else:
        text = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return text or ascii(character)[1:-1], error.start + 1


def _fail(message: str, status: int = 1) -> int:
    with suppress(OSError):  # after a hang-up, the terminal is gone
        print(f"stsrgl: {message}", file=sys.stderr)
    return status


def _discard_output() -> None:
    """Keep Python from failing again when it flushes a broken standard output at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
