"""Split a network into clusters of related sensors, each with a halo of its closest outsiders."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import squareform

from stsrgl.problem import Array

_CORE_SHARE = 0.55


@dataclass(frozen=True, eq=False)
class Cluster:
    """`members` are column numbers. The first `owned` of them take their results from here."""

    members: Array
    owned: int

    @property
    def core(self) -> Array:
        return self.members[: self.owned]


def overlapping_clusters(fill: Array, size: int) -> list[Cluster]:
    """Clusters of at most `size` sensors, whose cores hold each sensor once."""
    changes = np.diff(fill, axis=0)
    changes /= np.linalg.norm(changes, axis=0) + 1e-12
    similarity = np.minimum(np.abs(changes.T @ changes), 1)
    np.fill_diagonal(similarity, 0)
    largest_core = max(1, int(_CORE_SHARE * size))

    cores: list[list[int]] = [[]]
    branches = [to_tree(linkage(np.sqrt(1 - squareform(similarity, checks=False)), "ward"))]
    while branches:
        branch = branches.pop()
        if branch.count > largest_core:
            branches += [branch.left, branch.right]
        elif len(cores[-1]) + branch.count > largest_core:
            cores.append(branch.pre_order())
        else:
            cores[-1] += branch.pre_order()

    clusters = []
    for core in cores:
        # Relative to each sensor's best partner, so that loners keep their few friends too.
        rows = similarity[core]
        closeness = (rows / (rows.max(axis=1, keepdims=True) + 1e-12)).max(axis=0)
        outsiders = np.setdiff1d(np.arange(len(closeness)), core)
        halo = outsiders[np.argsort(-closeness[outsiders], kind="stable")[: size - len(core)]]
        clusters.append(Cluster(np.concatenate([core, halo]), len(core)))
    return clusters
