"""The default estimator's settings. None means that the data decide."""

from dataclasses import dataclass
from typing import Any

from stsrgl.known_links import check_links, links_text
from stsrgl.methods.em.fitting.graph_step import Regularisation
from stsrgl.methods.em.fitting.loop import NoiseModel
from stsrgl.methods.iterative import MAX_SENSORS_IN_ONE_MODEL, iteration_limit, tolerance
from stsrgl.settings import Settings, setting

MOST_HARMONICS = {"daily": 12, "weekly": 20, "yearly": 6}


def _harmonics(cycle: str) -> Any:
    meaning = f"Sine waves that shape each sensor's {cycle} pattern; 0 turns it off."
    limits = {"low": 0, "high": MOST_HARMONICS[cycle], "advanced": True}
    return setting(None, f"{cycle.capitalize()} harmonics", meaning, kind=int, **limits)


def _diffuse(label: str, meaning: str) -> Any:
    limits = {"low": 0, "high": 100, "span": (0.0, 10.0), "advanced": True}
    return setting(None, label, meaning, kind=float, **limits)


@dataclass(frozen=True)
class EmSettings(Settings):
    alpha0: float = setting(
        2.0,
        "Edge penalty α0",
        "The price of a doubtful edge, in standard errors. Higher gives fewer edges.",
        low=0,
        high=1e4,
        span=(0.1, 200.0),
        log=True,
    )
    alpha1: float | None = setting(
        None,
        "Arrow penalty α1",
        "The price of each arrow, in standard errors. Higher gives fewer arrows.",
        kind=float,
        low=0,
        high=1e4,
        span=(0.1, 100.0),
        log=True,
    )
    false_share: float = setting(
        0.1,
        "Share of false links",
        "How many of the edges and arrows on show may be false. It changes no fill.",
        low=0,
        high=1,
        span=(0.0, 0.5),
    )
    noise: float | None = setting(
        None,
        "Noise σ",
        "A typical sensor's noise, in standard deviations. Higher smooths more.",
        kind=float,
        low=1e-4,
        high=10,
        span=(0.001, 2.0),
        log=True,
    )
    structure: str | None = setting(
        None,
        "Edges",
        "A Laplacian has only positive edges; a signed graph may have negative ones too.",
        kind=str,
        choices=("laplacian", "signed"),
    )
    lags: int | None = setting(
        None, "Lags", "How many past steps act on the present.", kind=int, low=1, high=6
    )
    diffuse_edges: float | None = _diffuse(
        "Diffuse links",
        "How much fills use same-time links too faint to be edges; 0 is not at all.",
    )
    diffuse_arrows: float | None = _diffuse(
        "Diffuse leads",
        "How much fills use lagged effects too faint to be arrows; 0 is not at all.",
    )
    power: float | None = setting(
        None,
        "Skew transform",
        "The power applied to skewed sensors: 1 is none, 0.5 a square root.",
        kind=float,
        low=0.2,
        high=1,
        advanced=True,
    )
    daily: int | None = _harmonics("daily")
    weekly: int | None = _harmonics("weekly")
    yearly: int | None = _harmonics("yearly")
    trend: bool | None = setting(
        None, "Trend", "Give each sensor a straight line in time.", kind=bool, advanced=True
    )
    correction: bool | None = setting(
        None,
        "Learned correction",
        "Boosted trees learn, on hidden readings, what the linear fills miss. The graphs stay.",
        kind=bool,
    )
    heavy_tails: bool | None = setting(
        None,
        "Heavy-tailed noise",
        "Student-t noise, so that a wild reading hardly pulls on the fills around it.",
        kind=bool,
        advanced=True,
    )
    spells: bool | None = setting(
        None,
        "Changing volatility",
        "Let the size of the network's changes vary over time.",
        kind=bool,
        advanced=True,
    )
    noise_per_sensor: bool = setting(
        True, "Noise per sensor", "Learn which sensors are noisier than others.", advanced=True
    )
    floor: str = setting(
        "by-sensor",
        "Floor at zero",
        "Which sensors get no negative fills: those that look unable to be negative, all or none.",
        choices=("by-sensor", "all", "none"),
        advanced=True,
    )
    interval_scale: float | None = setting(
        None,
        "Interval width",
        "Widens the model's own intervals by this factor, to match hidden readings.",
        kind=float,
        low=0.01,
        high=100,
        span=(0.25, 4.0),
        log=True,
        advanced=True,
    )
    drift: float | None = setting(
        None,
        "Drift",
        "The variance of the bias that a long gap's fills share, over that of their own errors.",
        kind=float,
        low=0,
        high=100,
        span=(0.0, 4.0),
        advanced=True,
    )
    forbid: str = setting(
        "",
        "Forbidden links",
        "Edges and arrows that cannot exist, such as: A -- B; C -> D; * -> E.",
        advanced=True,
    )
    require: str = setting(
        "", "Required links", "Edges and arrows that do exist: A -- B; C -> D.", advanced=True
    )
    max_distance: float = setting(
        0.0,
        "Longest link",
        "Sensors further apart are not linked. In km, or in the units of x and y; 0 is no limit.",
        low=0,
        high=1e12,
        span=(0.0, 2000.0),
        advanced=True,
    )
    max_iter: int = iteration_limit(30)
    tol: float = tolerance(0.08)
    cluster_size: int = setting(
        1200,
        "Largest single model",
        "With more sensors than this, overlapping clusters are fitted and stitched together.",
        low=20,
        high=MAX_SENSORS_IN_ONE_MODEL,
        log=True,
        advanced=True,
    )

    def __post_init__(self) -> None:
        for name in ("forbid", "require"):
            object.__setattr__(self, name, links_text(getattr(self, name)))
        super().__post_init__()
        check_links(self.forbid, self.require)

    @property
    def known_links(self) -> tuple[str, str, float]:
        return self.forbid, self.require, self.max_distance

    @property
    def undecided(self) -> list[str]:
        return [name for name, value in vars(self).items() if value is None]

    @property
    def harmonics(self) -> dict[str, int]:
        return {cycle: getattr(self, cycle) or 0 for cycle in MOST_HARMONICS}

    @property
    def regularisation(self) -> Regularisation:
        return Regularisation(
            self.lags or 1,
            self.structure == "signed",
            self.alpha0,
            self.alpha1 or 0.0,
            self.diffuse_edges or 0.0,
            self.diffuse_arrows or 0.0,
        )

    @property
    def noise_model(self) -> NoiseModel:
        return NoiseModel(
            self.noise, self.noise_per_sensor, bool(self.heavy_tails), bool(self.spells)
        )
