"""The flags of `stsrgl fill`, made from the lists of outputs, settings and reader's options."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from stsrgl.api import configure
from stsrgl.data.measured import measured
from stsrgl.data.reading import ReadOptions
from stsrgl.errors import InputError
from stsrgl.export.destinations import Destination
from stsrgl.export.outputs import OUTPUTS, full_set
from stsrgl.export.results import ExportOptions, as_typed
from stsrgl.methods.registry import DEFAULT_METHOD, METHODS
from stsrgl.phrases import listed, quoted
from stsrgl.problem import Method
from stsrgl.quantity import CHOICES
from stsrgl.settings import Setting, Settings, flag_of

REFITS = Setting("bootstrap", 0, "Refits", "Refits that test each edge.", int, 0, 1000)
_OUTPUT_FLAGS = {"filled": ("-o", "--output"), "run": ("--save",)}
_EXAMPLES = """examples:
  stsrgl fill air.csv -o filled.csv
  stsrgl fill air.csv -o filled.xlsx --max-gap 7 --limit 50 --report report.html
  stsrgl fill 2023.csv 2024.csv --all results
  stsrgl fill air.csv --faults faults.csv
  stsrgl fill air.csv -o filled.csv --accept-faults faults.csv
  stsrgl fill air.csv -o filled.csv --save air.stsrgl
  stsrgl fill next-week.csv -o next-filled.csv --model air.stsrgl"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s IN [IN ...] -o OUT.csv [options]"
    parser.epilog, parser.formatter_class = _EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="IN",
        help="Delimited text (also zipped or gzipped), Excel, Parquet, .mat or .npz. "
        "Several files of one network are joined.",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="No progress and no summary.")
    _add_outputs(parser.add_argument_group("files to write, in the format that the name ends in"))
    contents = parser.add_argument_group("what goes into them")
    _add_declared(contents, "export", ExportOptions.declarations())
    contents.add_argument(
        "--accept-faults",
        metavar="FILE",
        help="Refill every stretch in this file from --faults. Delete a row to reject it.",
    )
    contents.add_argument(
        "--check",
        action="store_true",
        help="Hide some readings, refit, and print the error beside interpolation's.",
    )
    contents.add_argument(
        "--bootstrap",
        default="0",
        metavar="N",
        help="Add each edge's stability over N block-bootstrap refits, such as 20.",
    )
    reading = parser.add_argument_group("reading, where the file is not understood as it is")
    reading.add_argument("--coordinates", metavar="FILE", help="Each sensor's place.")
    for name, option in ReadOptions.declarations().items():
        _add_reader_option(reading, name, option)
    _add_model(parser.add_argument_group(f"the model (settings of method {DEFAULT_METHOD})"))
    parallel = parser.add_argument_group("parallel work, for the bootstrap and very large networks")
    parallel.add_argument("--workers", type=int, metavar="N", help="Default: one per core.")
    parallel.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def given(arguments: argparse.Namespace, group: str) -> dict[str, Any]:
    """The flags of one group that were typed, by name."""
    return {
        key.removeprefix(f"{group}."): value
        for key, value in vars(arguments).items()
        if key.startswith(f"{group}.") and value is not None
    }


def export_options(arguments: argparse.Namespace, inherited: Mapping[str, Any]) -> ExportOptions:
    typed = given(arguments, "export")
    if "limit" in typed:
        typed["limit"] = ";".join(typed["limit"])
    return ExportOptions(**{**inherited, **_parsed(typed, ExportOptions.declarations())})


def as_flags(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{flag_of(name)} {as_typed(value)}" for name, value in options.items())


def requested_settings(arguments: argparse.Namespace) -> Settings:
    defaults, typed = configure(arguments.method), given(arguments, "setting")
    declared = defaults.declarations()
    if unknown := [name for name in typed if name not in declared]:
        raise InputError(
            f'Method "{defaults.method}" has no {flag_of(unknown[0])}. '
            f"It has: {', '.join(map(flag_of, declared))}."
        )
    return defaults.replace(**_parsed(typed, declared))


def quantities(arguments: argparse.Namespace, table: pd.DataFrame) -> dict[str, str]:
    """What --quantity says, by sensor. A later flag overrules an earlier one."""
    variables = measured(table)["variable"]
    wishes: dict[str, str] = {}
    for text in arguments.quantity:
        name, _, wish = text.rpartition("=")
        if not name:
            raise InputError(f"--quantity must be like wind=angle or ph=0..14, not {text!r}.")
        sensors = [str(each) for each in table.columns if name in (str(each), variables[each])]
        if not sensors:
            raise InputError(
                f"--quantity names {quoted(name)}, which is no sensor or variable here. "
                f"The table has {listed(table.columns, 8)}."
            )
        wishes |= dict.fromkeys(sensors, wish)
    return wishes


def destinations(arguments: argparse.Namespace, method: Method) -> list[Destination]:
    found = [
        Destination(OUTPUTS[name], None if path == "-" else Path(path))
        for name, paths in given(arguments, "output").items()
        for path in paths
    ]
    if arguments.all:
        found += [
            Destination(output, Path(arguments.all, output.name + suffix))
            for output, suffix in full_set(method)
        ]
    if not found and not arguments.check:
        raise InputError("Say where to write the filled table, for example: -o filled.csv")
    return found


def _add_outputs(group: Any) -> None:
    for name, output in OUTPUTS.items():
        piped = " A dash writes CSV to standard output." if name == "filled" else ""
        group.add_argument(
            *_OUTPUT_FLAGS.get(name, (f"--{name}",)),
            dest=f"output.{name}",
            action="append",
            metavar="FILE",
            help=f"{output.meaning} ({', '.join(output.suffixes)}){piped}",
        )
    group.add_argument("--all", metavar="FOLDER", help="All of the above, with tables as CSV.")


def _add_model(group: Any) -> None:
    group.add_argument(
        "--model",
        metavar="FILE",
        help="Fill with this saved run, with no refit. Its longest gap, limit and level hold "
        "unless you give others, or auto for none.",
    )
    group.add_argument(
        "--method",
        metavar="NAME",
        help="Another method. `stsrgl methods` lists them and their settings, which are flags too.",
    )
    group.add_argument(
        "--quantity",
        action="append",
        default=[],
        metavar="SENSOR=KIND",
        help=f"What a sensor, or each of a variable, measures: {', '.join(CHOICES)}, or bounds "
        "such as 0..14. Repeat the flag for each. Default: inferred.",
    )
    group.add_argument(
        "--alone",
        action="store_true",
        help="Fill without the file's other variables. By default they help, where that pays.",
    )
    shown = METHODS[DEFAULT_METHOD].defaults.declarations()
    _add_declared(group, "setting", shown)
    others = {name for each in METHODS.values() for name in each.defaults.declarations()}
    for name in sorted(others - shown.keys()):
        group.add_argument(flag_of(name), dest=f"setting.{name}", help=argparse.SUPPRESS)


def _add_declared(group: Any, prefix: str, declarations: Mapping[str, Setting]) -> None:
    for name, declared in declarations.items():
        meaning, shape = declared.meaning, {"metavar": _metavar(declared)}
        if declared.default is False and prefix == "export":
            shape = {"action": "store_const", "const": "true"}
        elif name == "limit":
            shape["action"] = "append"
        elif not declared.automatic:
            meaning += f" Default: {str(declared.default).lower()}."
        elif prefix == "setting":
            meaning += " Default: chosen from the data."
        group.add_argument(flag_of(name), dest=f"{prefix}.{name}", help=_plain(meaning), **shape)


def _add_reader_option(group: Any, name: str, option: Any) -> None:
    several = option.kind is tuple
    group.add_argument(
        flag_of(name),
        dest=f"read.{name}",
        action="append" if several else "store",
        type=int if option.kind is int else str,
        metavar=_metavar(option),
        help=_plain(option.meaning + (" Repeat the flag for each." if several else "")),
    )


def _parsed(typed: Mapping[str, str], declarations: Mapping[str, Setting]) -> dict[str, Any]:
    return {name: parse_flag(declarations[name], text) for name, text in typed.items()}


def parse_flag(declared: Setting, text: str) -> Any:
    try:
        return declared.parse(text)
    except InputError:
        flag = flag_of(declared.name)
        raise InputError(f"{flag} must be {declared.accepted}, not {text!r}.") from None


def _metavar(declared: Setting) -> str:
    kinds = {bool: "true|false", int: "N", float: "X"}
    return "|".join(declared.choices) or kinds.get(declared.kind, "TEXT")


def _plain(text: str) -> str:
    return text.replace("%", "%%")  # argparse formats help texts
