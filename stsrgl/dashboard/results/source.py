"""Where the page's table comes from, as the code that would load it."""

from stsrgl.dashboard import state
from stsrgl.export.results import Origin
from stsrgl.export.snippet import BOTH_FROM_DATA, call, reading_code
from stsrgl.scene import EPA, SAVED, SYNTHETIC, UPLOAD


def origin(helped: bool = False) -> Origin:
    """With `helped`, the code sets `companions` too."""
    scene, files = state.scene(), state.visitor().files
    decisions: tuple[str, ...] = ()
    if scene.source == UPLOAD:
        names = [file.name for file in files.readings]
        places = files.coordinates.name if files.coordinates else None
        code = reading_code(names, places, files.options.given(), helped)
        decisions = tuple(map(str, state.reading().decisions))
    elif scene.source == SAVED:
        opened = state.opened_run()
        if state.saved_run():
            return Origin("", opened.run.decisions, model_file=opened.file_name)
        code = f"table = stsrgl.load({opened.file_name!r}).original"
        if helped:
            code = f"from stsrgl.storage import load_run\n\n{code}\n"
            code += f"data = load_run({opened.file_name!r}).dataset\ncompanions = data.companions"
        decisions = opened.run.decisions
    elif scene.source == SYNTHETIC:
        recipe = call("recipe = Synthetic", [], scene.synthetic.to_dict())
        code = "from stsrgl.data.synthetic import Synthetic, generate\n\n"
        code += f"{recipe}\ntable = generate(recipe).values"
    elif scene.source == EPA:
        code = "from stsrgl.data.epa import california_pm25\n\ntable = california_pm25().values"
    elif helped:
        code = f"data = stsrgl.sample({scene.source!r})\n{BOTH_FROM_DATA}"
    else:
        code = f"table = stsrgl.sample({scene.source!r}).values"
    if scene.rows:
        code += f"\ntable = table.iloc[{scene.rows[0]}:{scene.rows[1]}]"
    if scene.sensors:
        code += f"\ntable = table[{state.dataset().values.columns.tolist()!r}]"
        if helped:
            code += "\ncompanions = data.subset(sensors=list(table)).companions"
    return Origin(code, decisions)
