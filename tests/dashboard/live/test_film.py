import numpy as np
import pytest

import stsrgl
from stsrgl.dashboard.live import film as film_module
from stsrgl.dashboard.live import networks
from stsrgl.dashboard.live.film import record
from stsrgl.dashboard.live.signals import field, sources_of
from stsrgl.data.damage import Damage, damage
from stsrgl.data.dataset import Dataset
from stsrgl.data.synthetic import Synthetic, generate
from stsrgl.experiments.linear import is_correcting
from stsrgl.experiments.scores import hidden_error
from stsrgl.figures.edges import FALSE, FOUND, MISSED
from tests.dashboard.shops import shop_visits

DATA = generate(Synthetic(sensors=12, steps=150))


def filmed(dataset=DATA, **settings):
    damaged = damage(dataset.values, Damage())
    *_, film = record(stsrgl.stream(damaged.table, "bsum", tol=0, **settings), dataset, damaged)
    return film, damaged


def test_a_long_run_is_thinned_but_keeps_its_first_and_last_iteration():
    film, _ = filmed(max_iter=1500)
    iterations = [frame.iteration for frame in film.frames]
    assert len(iterations) <= film_module.MOST_FRAMES
    assert iterations == sorted(set(iterations))
    assert iterations[0] == film.fit.trace[0]["iteration"]
    assert iterations[-1] == film.fit.trace[-1]["iteration"]


def test_large_frames_are_capped_by_size(monkeypatch):
    monkeypatch.setattr(film_module, "MOST_BYTES", 50_000)
    film, _ = filmed(max_iter=100)
    assert sum(frame.nbytes for frame in film.frames) < 60_000


def test_the_last_frame_is_the_fit_even_far_from_zero_and_beside_a_skipped_column():
    values = (DATA.values + 1e9).assign(s01=5.0)
    film, damaged = filmed(Dataset("offset", values), max_iter=37)
    fit, frame = stsrgl.fit(damaged.table, "bsum", tol=0, max_iter=37), film.frames[-1]
    np.testing.assert_allclose(frame.signal(np.arange(150), 4), fit.denoised["s05"], 0, 1e-5)
    np.testing.assert_allclose(frame.graphs[1].toarray(), fit.transition, atol=1e-6)
    assert frame.scores["edges"] == len(fit.edges)


@pytest.mark.parametrize(("graph", "score"), [(0, "laplacian_f"), (1, "transition_f")])
def test_the_marks_on_the_links_add_up_to_the_f_score_on_show(graph, score):
    frame = filmed(max_iter=30)[0].frames[-1]
    strokes = networks.against_truth(frame, DATA, final=True)[graph]["stroke"]
    found, missed, false = ((strokes == mark).sum() for mark in (FOUND, MISSED, FALSE))
    assert 2 * found / (2 * found + missed + false) == pytest.approx(frame.scores[score])


def test_the_field_marks_the_gaps_and_rounds_the_values_only_slightly():
    dataset = Dataset("with a unit", DATA.values, unit="V")
    film, damaged = filmed(dataset, max_iter=5)
    sent = field(film.fit, dataset)
    np.testing.assert_array_equal(sent["cells"] >= 128, damaged.table.isna())
    shown = sent["low"] + sent["cells"] % 128 * sent["unit"]
    assert np.quantile(np.abs(shown - film.fit.filled), 0.98) <= sent["unit"]


def test_the_graphs_and_linear_fills_are_on_film_before_the_correction_and_stay_after_it():
    dataset = Dataset("shops", shop_visits())
    damaged = damage(dataset.values, Damage())
    films = list(record(stsrgl.stream(damaged.table, correction=True), dataset, damaged))
    early, film = next(each for each in films if is_correcting(each.fit)), films[-1]
    linear, last = early.frames[-1], film.frames[-1]
    assert early.fit.snapshot.model is None
    assert film.frames[-2] is linear
    for before, after in zip(linear.graphs, last.graphs, strict=True):
        np.testing.assert_array_equal(before.toarray(), after.toarray())

    errors = [hidden_error(damaged, each) for each in (film.fit.uncorrected, film.fit.filled)]
    assert errors[1] < 0.9 * errors[0]
    assert [row["mae"] for row in film.scores[-3:]] == pytest.approx([errors[0], *errors], rel=0.01)
    gaps = np.flatnonzero(damaged.table.iloc[:, 2].isna())
    shown = film.uncorrected.signal(gaps, 2)
    np.testing.assert_allclose(shown, film.fit.uncorrected.iloc[gaps, 2], atol=1e-3)

    added = (film.fit.filled - film.fit.uncorrected).iloc[:, 2].to_numpy()
    said = sources_of(film.fit, dataset, int(added.argmax()), 2)["text"]
    assert said.endswith(f"the learned correction added {added.max():.3g}.")
