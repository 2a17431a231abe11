from functools import cache


@cache
def result_of(experiment, *arguments):
    """Run a lesson's experiment to its end, once for all tests."""
    running = experiment(*arguments)
    try:
        while True:
            assert 0 <= next(running) <= 1
    except StopIteration as end:
        return end.value
