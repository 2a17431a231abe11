"""How Algorithm 1's scores in Table II depend on the weight under which edges are dropped."""

import numpy as np
import pandas as pd

from stsrgl.api import fit
from stsrgl.experiments.paper import STUDIES, Reproduction
from stsrgl.experiments.scores import f_score, relative_error, scored_laplacian

CUTS = (0.05, 0.03, 0.02, 0.01)
RUNS = 5


def main() -> None:
    rows = []
    for part in Reproduction().parts(STUDIES["table2"]):
        for run in range(RUNS):
            draw = part.experiment.scenario.draw(run)
            truth = np.asarray(draw.dataset.laplacian)
            fitted = fit(draw.damaged.table, "bsum", standardize=False)
            weights = np.maximum(-scored_laplacian(fitted.laplacian.to_numpy(), None), 0)
            for cut in CUTS:
                kept = weights * (weights >= cut)
                error = relative_error(truth, np.diag(kept.sum(axis=1)) - kept)
                rows.append((cut, part.data, f_score(truth < 0, kept > 0), error))
    table = pd.DataFrame(rows, columns=["cut", "data", "f_score", "relerr"])
    print(table.groupby(["cut", "data"], sort=False).mean().unstack().round(2).to_string())


if __name__ == "__main__":
    main()
