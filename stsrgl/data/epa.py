"""California's daily PM2.5 for 2015, downloaded from the US EPA on request and cached."""

from collections.abc import Callable
from pathlib import Path

import platformdirs
import requests

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading import read
from stsrgl.files import atomic_write

URL = "https://aqs.epa.gov/aqsweb/airdata/daily_88101_2015.zip"
TITLE = "California PM2.5, 2015"

Progress = Callable[[int, int | None], object]


def cached_file() -> Path:
    """Where the download is kept, and where to put it by hand."""
    return platformdirs.user_cache_path("stsrgl") / "daily_88101_2015.zip"


def california_pm25(progress: Progress | None = None) -> Dataset:
    """The data set, downloaded first unless `cached_file()` exists."""
    if not cached_file().exists():
        cached_file().parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(cached_file()) as temporary:
            temporary.write_bytes(requests.get(URL, timeout=30).content)
    return read(cached_file()).dataset
