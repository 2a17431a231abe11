from stsrgl.dashboard.review import Excerpt, accepted_of
from stsrgl.fault_rows import Span

WHOLE, PART = Excerpt(range(100), [0, 1, 2]), Excerpt(range(40, 60), [2, 0])
STEP, SPIKE = Span(2, 30, 45, "step", 4.0), Span(1, 50, 50, "spike", 9.0)


def test_a_verdict_follows_its_cells_into_a_choice_of_rows_and_sensors():
    verdicts = WHOLE.judged({}, [STEP, SPIKE], True)
    assert PART.seen(verdicts) == {Span(0, 0, 5, "step", 4.0): True}
    verdicts = PART.judged(verdicts, [Span(1, 3, 4, "stuck", 1.0)], True)
    assert accepted_of(WHOLE.seen(verdicts)) == (STEP, Span(0, 43, 44, "stuck", 1.0), SPIKE)


def test_a_verdict_can_be_changed_or_taken_back_from_a_part():
    verdicts = WHOLE.judged({}, [STEP, SPIKE], True)
    cut = list(PART.seen(verdicts))
    assert accepted_of(PART.judged(verdicts, cut, False)) == (SPIKE,)
    assert PART.judged(verdicts, cut, None) == {SPIKE: True}
