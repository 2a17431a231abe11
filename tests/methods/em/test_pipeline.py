import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import stsrgl
from stsrgl.data.damage import Damage, damage
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.scores import graph_scores, hidden_error, interpolated


def holes(values, share=0.2, seed=0):
    table = pd.DataFrame(values)
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def test_it_beats_interpolation_and_algorithm_1(fit, damaged):
    error = hidden_error(damaged, fit.filled)
    assert error < 0.5 * hidden_error(damaged, interpolated(damaged.table))
    assert error < 0.8 * hidden_error(damaged, stsrgl.fit(damaged.table, "bsum").filled)


def test_readings_are_untouched(fit, damaged):
    assert_frame_equal(fit.filled.where(damaged.table.notna()), damaged.table, check_exact=True)


def test_its_reported_settings_repeat_the_fit_without_selection(fit, damaged):
    assert None not in fit.settings.to_dict().values()
    again = stsrgl.fit(damaged.table, settings=fit.settings)
    assert set(again.history.stage) == {"Fitting"}
    assert_frame_equal(again.filled, fit.filled, check_exact=True)
    assert_frame_equal(again.interval()[1], fit.interval()[1], check_exact=True)


def test_a_given_setting_is_kept(damaged):
    given = {"lags": 3, "structure": "signed", "noise": 0.2, "daily": 1, "heavy_tails": False}
    fit = stsrgl.fit(damaged.table, **given)
    assert given.items() <= fit.settings.to_dict().items()
    assert list(fit.transitions) == [1, 2, 3]


def test_units_and_column_order_change_nothing_else(fit, damaged):
    factor = 10.0 ** np.linspace(-6, 6, 12)
    other = stsrgl.fit((damaged.table * factor).iloc[:, ::-1])
    names = fit.table.columns
    assert other.settings == fit.settings
    assert_frame_equal(other.filled[names] / factor, fit.filled, rtol=1e-9)
    assert_frame_equal(other.interval()[0][names] / factor, fit.interval()[0], rtol=1e-9)
    assert_frame_equal(other.laplacian.loc[names, names], fit.laplacian, rtol=1e-9)
    assert_frame_equal(stsrgl.fit(damaged.table + 273.15).filled - 273.15, fit.filled, atol=1e-9)


def test_the_graphs_find_the_valley_and_the_wind(fit):
    weights = -np.triu(fit.laplacian, 1)
    assert np.diag(weights, 1).min() > 0
    assert np.diag(weights, 1).sum() > 0.9 * weights.sum()
    assert np.diag(fit.transition, -1).sum() > 5 * np.abs(np.diag(fit.transition, 1)).sum()
    np.testing.assert_allclose(fit.laplacian.sum(), 0, atol=1e-9)


def test_it_finds_the_graphs_of_the_papers_generator():
    dataset = generate(Synthetic("knn", 50, 1000, seed=2))
    scores = graph_scores(stsrgl.fit(damage(dataset.values, Damage()).table), dataset)
    assert scores["laplacian_f"] > 0.8
    assert scores["transition_f"] > 0.65


def test_a_steady_total_is_not_drawn_as_negative_edges():
    dataset = generate(Synthetic("grid", 16, 1000))
    fit = stsrgl.fit(damage(dataset.values, Damage(sampling_rate=1.0)).table)
    assert graph_scores(fit, dataset)["laplacian_f"] > 0.85


@pytest.mark.parametrize("share", [0, 0.2, 0.5])
def test_independent_noise_gives_no_edges_to_speak_of(share):
    fit = stsrgl.fit(holes(np.random.default_rng(1).normal(size=(600, 40)), share))
    assert len(fit.edges) + (fit.arrows.source != fit.arrows.target).sum() <= 5


def test_higher_penalties_give_sparser_graphs(fit):
    def at(**penalty):
        return stsrgl.fit(fit.table, settings=fit.settings, **penalty)

    assert len(at(alpha0=5000).edges) < len(fit.edges) <= len(at(alpha0=0.1).edges)
    assert len(at(alpha1=100).arrows) < len(fit.arrows) < len(at(alpha1=0.1).arrows)


def test_opposed_sensors_get_a_negative_edge():
    rng = np.random.default_rng(0)
    fit = stsrgl.fit(holes(rng.normal(size=(400, 1)) * [1, -1] + 0.2 * rng.normal(size=(400, 2))))
    assert fit.settings.structure == "signed"
    assert fit.edges.weight.item() < 0
    assert fit.edges.partial_correlation.item() < -0.8


def test_a_daily_cycle_carries_through_a_blackout(network):
    cycle = 10 * np.sin(2 * np.pi * network.index.hour.to_numpy() / 24)[:, None]
    table = network + cycle
    table.iloc[300:372] = np.nan
    fit = stsrgl.fit(table)
    assert fit.settings.daily >= 1
    assert np.corrcoef(fit.filled.iloc[300:372, 0], cycle[300:372, 0])[0, 1] > 0.95


def test_settings_with_cycles_apply_to_a_table_without_dates(fit):
    plain = stsrgl.fit(fit.table.to_numpy(), settings=fit.settings, daily=2)
    assert plain.settings.daily == 0
    assert "no cycles" in plain.notes[0]


def test_skewed_data_is_transformed(network):
    assert stsrgl.fit(holes(np.exp((network - network.mean()) / 2))).settings.power < 1


def test_heavy_noise_is_removed(network):
    noisy = damage(network, Damage(noise_variance=1.0)).table
    left = (stsrgl.fit(noisy).denoised - network).abs().where(noisy.notna())
    assert left.mean().mean() < 0.7 * (noisy - network).abs().mean().mean()


def test_a_run_cut_short_says_what_to_do(fit):
    short = stsrgl.fit(fit.table, settings=fit.settings, max_iter=2)
    assert fit.converged
    assert not short.converged
    assert "Raise max_iter" in short.notes[0]


def test_a_warm_start_begins_near_the_solution(fit):
    settings = fit.settings.replace(alpha1=4.0)
    cold, warm = (list(stsrgl.stream(fit.table, settings=settings, start=s)) for s in (None, fit))
    distance = [(each[0].filled - cold[-1].filled).abs().to_numpy().sum() for each in (warm, cold)]
    assert distance[0] < 0.5 * distance[1]


def test_clusters_fill_about_as_well_as_one_model():
    dataset = generate(Synthetic("geometric", 120, 400))
    damaged = damage(dataset.values, Damage())
    whole = stsrgl.fit(damaged.table)
    stitched = stsrgl.fit(damaged.table, settings=whole.settings, cluster_size=60)
    assert "overlapping clusters" in stitched.notes[0]
    assert hidden_error(damaged, stitched.filled) < 1.03 * hidden_error(damaged, whole.filled)
    assert graph_scores(stitched, dataset)["laplacian_f"] > 0.8
    lower, upper = stitched.interval()
    inside = ((lower <= damaged.truth) & (damaged.truth <= upper)).to_numpy()
    assert 0.85 < inside[damaged.hidden].mean() < 0.96
    assert stitched.draws(1)[0].notna().all().all()
    assert stitched.influence(5, "s007").abs().to_numpy().max() > 0


def test_a_warm_start_keeps_its_quantities_only_for_the_same_readings_and_wishes(made):
    table = made.holes(made.dated(made.weather(200, 4) + 6))
    start = stsrgl.fit(table)

    def lowest(table, **changes):
        first = next(stsrgl.stream(table, settings=start.settings, start=start, **changes))
        return first.quantities["lower"].max()

    assert lowest(table) == 0
    assert lowest(table - 6) == -np.inf
    assert lowest(table, floor="none") == -np.inf
    assert lowest(table, quantities=dict.fromkeys(table, "unbounded")) == -np.inf
