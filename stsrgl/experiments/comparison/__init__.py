"""Compare methods on the same damaged data, once or along a sweep."""

from stsrgl.experiments.comparison.experiment import Experiment, summarise
from stsrgl.experiments.comparison.scenario import Scenario
from stsrgl.experiments.comparison.trial import Entry, Outcome

__all__ = ["Entry", "Experiment", "Outcome", "Scenario", "summarise"]
