"""The part of the picture that depends on the data alone: places, names and styles."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.figures import graphs, theme
from stsrgl.figures.edges import STROKES
from stsrgl.figures.places import Places, located, place
from stsrgl.figures.theme import Spec

_ROWS_FOR_LAYOUT = 2000


def stage(dataset: Dataset) -> Spec:
    sensors = dataset.values.columns
    places = located(sensors, dataset.nodes) or _by_resemblance(dataset)
    labels = graphs.sensor_labels(sensors, dataset.nodes)
    dots = graphs.node_traces(sensors, dataset.nodes, places)
    return {
        "title": dataset.name,
        "credit": dataset.credit,
        "template": {"layout": theme.LOOK | theme.AXES},
        "config": theme.CONFIG,
        "plane": graphs.plane_layout(places),
        "map": graphs.map_traces(places),
        "dots": dots,
        # These take the clicks where the browser paints the dots in changing colours.
        "hollowDots": [dots[0] | {"marker": dots[0]["marker"] | {"color": theme.CLEAR}}],
        "x": places.points[:, 0],
        "y": places.points[:, 1],
        "labels": labels,
        "hoverLabels": [theme.escape(label) for label in labels],
        "names": graphs.sensor_names(sensors, dataset.nodes),
        "size": graphs.node_size(len(sensors)),
        "bend": graphs.BEND,
        "strokes": [asdict(stroke) for stroke in STROKES],
        "selfDependence": graphs.SELF_DEPENDENCE,
        "colours": {
            "selected": theme.PINK,
            "neighbour": theme.ORANGE,
            "leader": theme.GREEN,
            "negative": theme.NEGATIVE,
            "quiet": theme.GREY,
        },
    }


def _by_resemblance(dataset: Dataset) -> Places:
    """A layout that no fit can move: from the true graph, or from how the series change."""
    if dataset.laplacian is not None:
        return place(dataset.laplacian)
    values = dataset.values.iloc[:_ROWS_FOR_LAYOUT]
    moves = values.interpolate().diff().fillna(0).to_numpy(dtype=float)
    moves = moves / np.maximum(np.linalg.norm(moves, axis=0), 1e-300)
    return place(pd.DataFrame(moves.T @ moves, values.columns, values.columns))
