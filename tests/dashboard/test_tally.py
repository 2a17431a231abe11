import io

import pandas as pd

import stsrgl
from stsrgl.dashboard.compare.tally import Tally
from stsrgl.data.dataset import Dataset
from stsrgl.experiments.comparison import Experiment, Scenario


def test_the_scores_file_names_the_data_and_what_each_run_chose():
    table = stsrgl.sample("pm10_germany_2003").values.iloc[:60, :8]
    scenario = Scenario(Dataset("=air.csv", table))
    experiment = Experiment(scenario, ["softimpute"], runs=2)
    rows = pd.read_csv(io.BytesIO(Tally(experiment, tuple(experiment.outcomes())).csv()))
    assert list(rows["data"]) == ["'=air.csv"] * 2
    for run, settings in enumerate(rows["settings"]):
        chosen = stsrgl.fit(scenario.draw(run).damaged.table, "softimpute").settings.threshold
        assert settings == f"threshold={chosen}"
