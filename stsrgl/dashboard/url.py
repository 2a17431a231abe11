"""A scene as a URL's query, and back."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from stsrgl.api import configure
from stsrgl.dashboard.link_rules import among, with_rules
from stsrgl.data.dataset import Dataset
from stsrgl.errors import InputError
from stsrgl.quantity import Quantity
from stsrgl.scene import SYNTHETIC, Scene
from stsrgl.settings import Declared, Setting, Value

Query = dict[str, list[str]]
Group = TypeVar("Group", bound=Declared)

MOST_KNOCKED_OUT = 50
_GRAPH, _DAMAGE = "graph.", "damage."


def to_query(scene: Scene) -> Query:
    """The source, and whatever differs from the defaults."""
    default, method = Scene(), scene.settings.method
    query = {"data": [scene.source]}
    if scene.source == SYNTHETIC:
        query |= _differences(scene.synthetic, default.synthetic, _GRAPH)
    if scene.public:  # the names in a visitor's own file stay out of the browser's history
        query["rows"] = ["{}-{}".format(*scene.rows)] if scene.rows else []
        query["sensor"] = list(scene.sensors)
        query["quantity"] = [f"{sensor}~{wish}" for sensor, wish in scene.quantities]
        query["out"] = ["{}~{}-{}".format(*stretch) for stretch in scene.knocked_out]
    query |= _differences(scene.damage, default.damage, _DAMAGE)
    query["method"] = [method] if method != default.settings.method else []
    settings = scene.settings if scene.public else with_rules(scene.settings, {})
    query |= _differences(settings, configure(method), "")
    return {key: values for key, values in query.items() if values}


def from_query(query: Mapping[str, list[str]], sources: Collection[str]) -> tuple[Scene, list[str]]:
    """The scene that a link asks for, and a sentence for each part that was ignored."""
    scene, notices = Scene(), []
    if len(query.get("out", ())) > MOST_KNOCKED_OUT:
        notices.append(f"A link can knock out {MOST_KNOCKED_OUT} stretches at most.")
    for key in sorted(query, key=lambda key: key != "method"):
        try:
            scene = _with(scene, key, query[key], sources)
        except InputError as error:
            notices.append(str(error)[:300])
    return scene, notices


def within(scene: Scene, whole: Dataset) -> tuple[Scene, list[str]]:
    """The scene without what its table does not have, and a sentence for each such part."""
    notices = []
    try:
        values = scene.subset(whole).values
    except InputError as error:
        scene, values = replace(scene, rows=None, sensors=()), whole.values
        notices.append(str(error)[:300])
    names, stretches = set(map(str, values.columns)), []
    for name, first, stop in scene.knocked_out:
        if name not in names:
            notices.append(f"There is no sensor {name[:60]!r} to knock out.")
        elif stop > len(values):
            notices.append(f"Rows {first}-{stop} cannot be knocked out: there are {len(values)}.")
        else:
            stretches.append((name, first, stop))
    settings = among(scene.settings, names)
    if settings != scene.settings:
        notices.append("A forbidden or required link names a sensor that this table lacks.")
    return replace(scene, knocked_out=tuple(stretches), settings=settings), notices


def as_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _differences(group: Declared, default: Declared, prefix: str) -> Query:
    values = {name: getattr(group, name) for name in group.declarations()}
    return {
        prefix + name: [as_text(value)]
        for name, value in values.items()
        if value != getattr(default, name)
    }


def _with(scene: Scene, key: str, texts: list[str], sources: Collection[str]) -> Scene:
    text = texts[-1]
    if key == "data":
        if text not in sources:
            raise InputError(f"There is no data called {text!r} here.")
        return replace(scene, source=text)
    if key == "method":
        return replace(scene, settings=configure(text))
    if key == "rows":
        return replace(scene, rows=_stretch(text))
    if key == "sensor":
        return replace(scene, sensors=tuple(dict.fromkeys(texts)))
    if key == "quantity":
        wishes = dict(each.rpartition("~")[::2] for each in texts)
        for wish in wishes.values():
            Quantity.given(wish)
        return replace(scene, quantities=tuple(sorted(wishes.items())))
    if key == "out":
        parts = [each.rpartition("~") for each in texts[:MOST_KNOCKED_OUT]]
        return replace(scene, knocked_out=tuple((name, *_stretch(at)) for name, _, at in parts))
    if key.startswith(_GRAPH):
        return replace(scene, synthetic=_set(scene.synthetic, key.removeprefix(_GRAPH), text))
    if key.startswith(_DAMAGE):
        return replace(scene, damage=_set(scene.damage, key.removeprefix(_DAMAGE), text))
    return replace(scene, settings=_set(scene.settings, key, text))


def _stretch(text: str) -> tuple[int, int]:
    first, _, stop = text.partition("-")
    if not (len(text) < 20 and first.isdecimal() and stop.isdecimal() and int(first) < int(stop)):
        raise InputError(f"Rows must be given like 0-100, not {text!r}.")
    return int(first), int(stop)


def _set(group: Group, name: str, text: str) -> Group:
    declared = group.declarations()
    if name not in declared:
        raise InputError(f"There is no setting {name!r}.")
    return group.replace(**{name: parse_setting(declared[name], text)})


def parse_setting(setting: Setting, text: str) -> Value:
    """Counts decide how long a run takes, so a link may ask for no more than the slider offers."""
    value, most = setting.parse(text), setting.slider_range[1]
    if setting.kind is int and setting.name != "seed" and isinstance(value, int) and value > most:
        raise InputError(f"A link can set {setting.name} to {most:g} at most.")
    return value
