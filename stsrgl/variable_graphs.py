"""A graph over several variables, seen as one variable's sites or as links between variables."""

import numpy as np
import pandas as pd

from stsrgl.solvers.algebra import laplacian_of, weights_of


def variables_in(nodes: pd.DataFrame) -> list[str]:
    """A dataset's variables in order, or none unless there are several and one has many sites."""
    if "variable" not in nodes:
        return []
    names = nodes["variable"].dropna()
    return list(names.unique()) if 1 < names.nunique() < len(names) else []


def of_variable(
    matrix: pd.DataFrame, nodes: pd.DataFrame, variable: str, *, laplacian: bool = False
) -> pd.DataFrame:
    """The links among one variable's sensors, from `fit.transition` or else `fit.laplacian`."""
    own = (nodes["variable"].reindex(matrix.columns) == variable).to_numpy()
    part = matrix.loc[own, own]
    if not laplacian:
        return part
    return pd.DataFrame(laplacian_of(weights_of(part.to_numpy())), part.index, part.columns)


def between_variables(
    matrix: pd.DataFrame, nodes: pd.DataFrame, *, laplacian: bool = False
) -> pd.DataFrame:
    """The same kind of matrix with a row per variable: its links' summed weight, per sensor."""
    member = pd.get_dummies(nodes["variable"].reindex(matrix.columns))[variables_in(nodes)]
    shares = member.to_numpy(float) / np.sqrt(member.sum().clip(lower=1).to_numpy())
    summed = shares.T @ (weights_of(matrix.to_numpy()) if laplacian else matrix.to_numpy()) @ shares
    if laplacian:
        summed = laplacian_of(summed - np.diag(np.diag(summed)))
    return pd.DataFrame(summed, member.columns, member.columns)
