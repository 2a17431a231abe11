"""Split a network into clusters of related sensors, each with a halo of its closest outsiders."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree

from stsrgl.problem import Array

_CORE_SHARE = 0.55
_BLOCK = 500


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
    largest_core = max(1, int(_CORE_SHARE * size))

    cores: list[list[int]] = [[]]
    branches = [to_tree(linkage(_distances(changes), "ward"))]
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
        rows = np.abs(changes[:, core].T @ changes)
        rows[np.arange(len(core)), core] = 0
        closeness = (rows / (rows.max(axis=1, keepdims=True) + 1e-12)).max(axis=0)
        outsiders = np.setdiff1d(np.arange(len(closeness)), core)
        halo = outsiders[np.argsort(-closeness[outsiders], kind="stable")[: size - len(core)]]
        clusters.append(Cluster(np.concatenate([core, halo]), len(core)))
    return clusters


def _distances(changes: Array) -> Array:
    """Each pair's, in SciPy's condensed order, with no n × n array on the way."""
    n, done = changes.shape[1], 0
    distances = np.empty(n * (n - 1) // 2)
    for first in range(0, n, _BLOCK):
        similarity = np.abs(changes[:, first : first + _BLOCK].T @ changes[:, first:])
        later = similarity[np.triu(np.ones(similarity.shape, bool), 1)]
        distances[done : done + len(later)] = np.sqrt(1 - np.minimum(later, 1))
        done += len(later)
    return distances
