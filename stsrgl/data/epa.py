"""California's daily PM2.5 for 2015, downloaded from the US EPA on request and cached."""

import os
import zipfile
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import platformdirs

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading import read, sources
from stsrgl.errors import InputError
from stsrgl.files import atomic_write

URL = "https://aqs.epa.gov/aqsweb/airdata/daily_88101_2015.zip"
TITLE = "California PM2.5, 2015"
CREDIT = (
    "Daily mean fine particulate matter at each monitoring site in California. "
    "Data: Air Quality System, US Environmental Protection Agency (public domain)."
)

_CALIFORNIA = "06"
_PATIENCE_SECONDS = 20


def cached_file() -> Path:
    """Where the download is kept, and where to put it by hand."""
    folder = os.environ.get("STSRGL_CACHE") or platformdirs.user_cache_path("stsrgl")
    return Path(folder) / "daily_88101_2015.zip"


def download() -> Generator[tuple[int, int | None], None, None]:
    """Fetch the file unless it is cached, yielding the bytes so far and the total if known.

    Only a whole, sound archive reaches the cache. Closing the generator cancels the download.
    """
    if cached_file().exists():
        return
    try:
        cached_file().parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot create {cached_file().parent}: {error.strerror}. "
            "Set STSRGL_CACHE to a folder that can be written."
        ) from error
    with atomic_write(cached_file()) as temporary:
        with temporary.open("wb") as file, closing(_chunks()) as chunks:
            for chunk, total in chunks:
                file.write(chunk)
                if file.tell() > sources.MAX_BYTES:
                    raise _failure("The download is far larger than the EPA's file")
                yield file.tell(), total
        _check_archive(temporary)


def california_pm25(progress: Callable[[int, int | None], object] | None = None) -> Dataset:
    """The data set, downloaded first if need be. `progress` gets what `download` yields.

    The reader reduces the rows of one site and day, by the same rule as for any AirData file.
    """
    with closing(download()) as steps:
        for done, total in steps:
            if progress:
                progress(done, total)
    try:
        nation = read(cached_file()).dataset
        sites = sorted(site for site in nation.values if site.startswith(_CALIFORNIA))
        if not sites:
            raise InputError("The file has no site in California.")
    except InputError as error:
        raise InputError(f"{error} Delete {cached_file()} to have it downloaded anew.") from error
    return replace(nation.subset(sensors=sites), name=TITLE, unit="µg/m³", credit=CREDIT)


def _address() -> str:
    return os.environ.get("STSRGL_EPA_URL") or URL


def _chunks() -> Generator[tuple[bytes, int | None], None, None]:
    import requests  # Slow to import, and seldom needed.

    try:
        response = requests.get(_address(), stream=True, timeout=_PATIENCE_SECONDS)
    except requests.RequestException as error:
        raise _failure("The EPA's server cannot be reached; you may be offline") from error
    with response:
        if not response.ok:
            raise _failure(f"The EPA's server answered with error {response.status_code}")
        length = response.headers.get("Content-Length", "")
        try:
            for chunk in response.iter_content(1 << 16):
                yield chunk, int(length) if length.isdecimal() else None
        except requests.RequestException as error:
            raise _failure("The download broke off") from error


def _check_archive(path: Path) -> None:
    try:
        with sources.damaged("download"), zipfile.ZipFile(path) as archive:
            sources.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
            if archive.testzip():
                raise zipfile.BadZipFile
    except InputError as error:
        raise _failure("What arrived is not the EPA's zip file, or is damaged") from error


def _failure(cause: str) -> InputError:
    return InputError(
        f"{cause}. Try again later, or download {_address()} yourself and save it, still zipped, "
        f"as {cached_file()}."
    )
