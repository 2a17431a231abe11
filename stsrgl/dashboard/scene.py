"""Everything that decides a result: the data, the damage and the settings."""

from dataclasses import dataclass, field

from stsrgl.api import configure
from stsrgl.data.damage import Damage
from stsrgl.data.samples import DEFAULT_SAMPLE
from stsrgl.data.synthetic import Synthetic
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

    @property
    def public(self) -> bool:
        """Whether every visitor can see this data, so that results may be shared."""
        return self.source not in (UPLOAD, SAVED)
