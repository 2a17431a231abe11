"""A scenario and its settings, by name: what a link, a page or a lesson asks to see."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.data.dataset import Dataset
from stsrgl.data.samples import DEFAULT_SAMPLE
from stsrgl.data.synthetic import Synthetic
from stsrgl.experiments.comparison import Scenario
from stsrgl.settings import Settings

# Sources other than these are the names of sample folders.
SYNTHETIC, EPA, UPLOAD, SAVED = "synthetic", "epa_california_2015", "upload", "saved"
NO_DAMAGE = Damage(sampling_rate=1.0, noise_variance=0.0)


@dataclass(frozen=True)
class Scene:
    """Hashable, so that it can key a cache or a job, and small enough for a URL."""

    source: str = DEFAULT_SAMPLE
    synthetic: Synthetic = field(default_factory=Synthetic)
    rows: tuple[int, int] | None = None  # first row, and the row after the last
    sensors: tuple[str, ...] = ()  # none means all
    damage: Damage = field(default_factory=Damage)
    knocked_out: tuple[tuple[str, int, int], ...] = ()  # sensor, first row, row after the last
    settings: Settings = field(default_factory=configure)
    quantities: tuple[tuple[str, str], ...] = ()  # sensor, and what it was said to measure

    @property
    def public(self) -> bool:
        """Whether every visitor can see this data, so that results may be shared."""
        return self.source not in (UPLOAD, SAVED)

    def subset(self, whole: Dataset) -> Dataset:
        """The chosen rows and sensors of the source's table, with the given quantities."""
        columns = _columns_by_text(whole)
        sensors = [columns.get(name, name) for name in self.sensors]
        part = whole.subset(slice(*self.rows) if self.rows else slice(None), sensors or None)
        return part.with_quantities(dict(self.quantities))

    def scenario(self, subset: Dataset) -> Scenario:
        """The chosen rows and sensors, with this damage."""
        columns = _columns_by_text(subset)
        stretches = tuple((columns.get(name, name), a, b) for name, a, b in self.knocked_out)
        return Scenario(subset, self.damage, knocked_out=stretches)


def _columns_by_text(data: Dataset) -> dict[str, Hashable]:
    """A scene holds names as text, while a table's columns may be numbers."""
    return {str(column): column for column in data.values.columns}
