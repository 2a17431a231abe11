"""`stsrgl methods [NAME]`: list the registry, or describe one method."""

import argparse
import shutil
import textwrap

from stsrgl.methods.registry import DEFAULT_METHOD, METHODS, find_method
from stsrgl.problem import Method
from stsrgl.settings import Setting

_OUTPUT_WORDS = {"signal": "fills", "laplacian": "edges", "transition": "arrows"}
_WIDEST = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="show this method's equation, source and settings"
    )


def run(arguments: argparse.Namespace) -> None:
    print(_listing() if arguments.name is None else _description(find_method(arguments.name)))


def _listing() -> str:
    name_width = max(map(len, METHODS))
    title_width = max(len(method.title) for method in METHODS.values())
    families: dict[str, list[str]] = {}
    for name, method in METHODS.items():
        row = f"  {name:{name_width}}  {method.title:{title_width}}  {_gives(method)}"
        families.setdefault(method.family, []).append(row)
    blocks = ["\n".join([family, *rows]) for family, rows in families.items()]
    hint = f"The default is {DEFAULT_METHOD}. For more on one method: stsrgl methods NAME"
    return "\n\n".join([*blocks, hint])


def _description(method: Method) -> str:
    facts = [
        f"Gives: {_gives(method)}",
        *["Takes a known graph."] * method.takes_graph,
        f"Equation (LaTeX): {method.equation}",
        _wrapped(f"Source: {method.citation}"),
    ]
    settings = [_setting(method, each) for each in method.defaults.declarations().values()]
    blocks = [f"{method.name}: {method.title}", _wrapped(method.description), "\n".join(facts)]
    return "\n\n".join([*blocks, "\n".join(["Settings", *settings])])


def _setting(method: Method, declared: Setting) -> str:
    default = getattr(method.defaults, declared.name)
    lines = [
        f"  {declared.name} = {'auto' if default is None else default} ({declared.accepted})",
        _wrapped(f"{declared.label}. {declared.meaning}", indent=6),
    ]
    if declared.name in method.tuning:
        tried = ", ".join(map(str, method.tuning[declared.name]))
        lines.append(_wrapped(f"A comparison tries {tried}.", indent=6))
    return "\n".join(lines)


def _gives(method: Method) -> str:
    words = [word for output, word in _OUTPUT_WORDS.items() if output in method.outputs]
    return ", ".join(words + ["intervals"] * (method.posterior is not None))


def _wrapped(text: str, indent: int = 0) -> str:
    width = min(max(shutil.get_terminal_size().columns, 40), _WIDEST)
    return textwrap.fill(text, width, initial_indent=" " * indent, subsequent_indent=" " * indent)
