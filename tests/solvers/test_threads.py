import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

import stsrgl
from stsrgl.data.damage import Damage, damage
from stsrgl.solvers.threads import allowed_threads, on_one_thread


def blas_threads():
    """The solvers that other tests load bring a BLAS that is built without threads."""
    threaded = (each for each in threadpool_info() if each.get("threading_layer") != "disabled")
    return {each["num_threads"] for each in threaded if each["user_api"] == "blas"}


def test_a_table_of_few_sensors_gets_the_same_fit_on_any_number_of_threads():
    table = damage(stsrgl.sample("pm10_germany_2003").values[:150], Damage()).table
    with threadpool_limits(1):
        alone = stsrgl.fit(table)
    with threadpool_limits(2):
        shared = stsrgl.fit(table)
        assert blas_threads() == {2}
    assert shared.settings == alone.settings
    pd.testing.assert_frame_equal(shared.filled, alone.filled, check_exact=True)


def test_the_caller_keeps_its_threads_between_the_steps_and_for_the_trees():
    steps = ((blas_threads(), allowed_threads()) for _ in range(2))
    with threadpool_limits(2):
        seen = [(during, blas_threads()) for during in on_one_thread(steps)]
    assert seen == [(({1}, 2), {2})] * 2
