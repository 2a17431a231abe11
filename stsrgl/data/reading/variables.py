"""Choose among a file's variables, and name a column for each site and variable."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stsrgl.data.reading.block import Block
from stsrgl.data.reading.options import ALL
from stsrgl.data.reading.outcome import Ambiguous, Log
from stsrgl.errors import InputError
from stsrgl.phrases import counted, listed, quoted

# Shares of the best-covered variable's readings. Below the first, a variable is a side note, like
# the snow depth in a file of rain. Below the second, it may be that or a sample every sixth day.
_SIDE_NOTE, _WELL_COVERED = 1 / 8, 1 / 2


@dataclass(frozen=True, eq=False)
class Selection:
    """The blocks to read, their variable if they have but one, and the file's other variables."""

    blocks: list[Block]
    variable: str
    companions: list[Block]


def select_variables(blocks: list[Block], log: Log) -> Selection:
    """Unless asked otherwise: the first variable, or all of them where there is one place."""
    asked = log.options.variables
    if asked:
        blocks = [part for block in blocks for part in _by_variable(block)]
    coverage: Counter[str] = Counter()
    for block in blocks:
        coverage[block.variable] += block.readings
    offered = [name for name in coverage if name]
    major = list(dict.fromkeys(b.variable for b in blocks if not b.minor))
    places = {name for block in blocks if block.variable for name in block.names}
    if asked == (ALL,) and ALL not in offered:
        asked = tuple(major or offered)
    elif unknown := [name for name in asked if name not in offered]:
        only = f"only {listed(offered, 12)}" if offered else "and none to choose from"
        raise InputError(f"There is no variable {quoted(unknown[0])}, {only}.")
    elif not asked and len(places) == 1 and (len(major) > 1 or places == {""}):
        where = f" of {quoted(*places)}" if places != {""} else ""
        log.note(f"Took each variable{where} as a series.", "variable", offered)
        asked = tuple(major)
    elif not asked:
        asked = (_first_measured(coverage, major),)
    kept = [b for name in dict.fromkeys([*asked, ""]) for b in blocks if b.variable == name]
    others = [block for block in blocks if block not in kept and not block.minor and block.readings]
    if not any(decision.option == "variable" for decision in log.decisions):
        _note_choice(asked, coverage, log)
    companions = [_per_variable(block, with_site=places != {""}) for block in others]
    if len(asked) > 1:
        kept = [_per_variable(b, with_site=len(places) > 1) if b.variable else b for b in kept]
    else:
        kept = [replace(b, names=[b.variable or "value"]) if b.names == [""] else b for b in kept]
    return Selection(kept, asked[0] if len(asked) == 1 else "", companions)


def _first_measured(coverage: Counter[str], major: list[str]) -> str:
    """Files lead with what they are about. Coverage would favour modelled weather over it."""
    named = [name for name in major if name] or ([] if "" in coverage else list(coverage))
    if not named:
        return ""
    best = max(named, key=coverage.__getitem__)
    likely = [name for name in named if coverage[name] >= _SIDE_NOTE * coverage[best]]
    if coverage[likely[0]] < _WELL_COVERED * coverage[best]:
        raise Ambiguous(
            f"The file has several variables. The first, {quoted(likely[0])}, has far fewer "
            f"readings than {quoted(best)}.",
            "variable",
            {
                name: counted(coverage[name], "reading")
                for name in dict.fromkeys([*likely[:7], best])
            },
        )
    return likely[0]


def _note_choice(asked: tuple[str, ...], coverage: Counter[str], log: Log) -> None:
    offered = [name for name in coverage if name]
    if len(offered) < 2 or not any(asked):
        return
    readings = counted(sum(coverage[name] for name in asked), "reading")
    text = f"Read the variable{'s' * (len(asked) > 1)} {listed(asked)}, with {readings}"
    text += "." if log.options.variables else ", as the first that is well covered."
    if others := [name for name in offered if name not in asked]:
        text += f" The file also has {listed(others)}."
    log.note(text, "variable", offered)


def _per_variable(block: Block, *, with_site: bool) -> Block:
    """The block under names like Quay/pm25, without the sites that never measure its variable."""
    variable = block.variable or "value"
    seen = np.isin(np.arange(len(block.names)), block.sensor_of_each[~np.isnan(block.values)])
    if with_site and seen.any() and not seen.all():
        block = block.of_sensors(seen)
    names = [f"{site}/{variable}" if with_site else variable for site in block.names]
    # One place's coordinates would put all its variables on one spot of a map.
    places = block.nodes.reindex(block.names) if with_site else pd.DataFrame(index=block.names)
    nodes = places.assign(site=block.names, variable=variable, unit=block.unit).set_axis(names)
    return replace(block, names=names, nodes=nodes)


def _by_variable(block: Block) -> Iterator[Block]:
    """A wide table's columns with names like Quay/pm25, as a block for each variable."""
    if "variable" not in block.nodes:
        yield block
        return
    for variable, nodes in block.nodes.groupby("variable", sort=False):
        part = block.of_sensors(np.isin(block.names, nodes.index))
        unit = nodes["unit"].iloc[0] if nodes["unit"].nunique() == 1 else ""
        sites = list(nodes["site"])
        yield replace(part, names=sites, variable=str(variable), unit=unit, nodes=pd.DataFrame())
