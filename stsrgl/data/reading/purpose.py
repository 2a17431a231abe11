"""Tell readings from a list of places, so that a file in the wrong field is sent on its way."""

from contextlib import suppress

from stsrgl.data.reading.formats import open_sheet
from stsrgl.data.reading.options import ReadOptions
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.places import lists_places
from stsrgl.data.reading.sheet import Sheet
from stsrgl.data.reading.sources import Unpacker, Upload
from stsrgl.data.reading.time_columns import find_time_columns
from stsrgl.data.reading.vocabulary import PLACE_NAMES, SENSOR_NAMES
from stsrgl.data.reading.wide import dated_columns
from stsrgl.errors import InputError

PLACES_GO = (
    "Give it as the coordinates (the Data page's second field, --coordinates or coordinates=), "
    "beside a file of readings."
)
READINGS_GO = "Give it as the data: the Data page's first field, stsrgl fill or stsrgl.read."


def is_list_of_places(sheet: Sheet, *, alone: bool) -> bool:
    """With other files, a dated row per sensor is one time step of a network."""
    if not lists_places(sheet) or dated_columns(sheet):
        return False
    times = find_time_columns(sheet, Log(ReadOptions()))
    if not times:
        return True
    # Such as the day on which each station opened.
    named = sheet.find([*SENSOR_NAMES, *PLACE_NAMES["name"]])
    return bool(alone and named and named.distinct == len(sheet.rows) > 1 and times[0].distinct > 1)


def check_not_readings(sheet: Sheet) -> None:
    """Refuse as coordinates a file that has times and no places."""
    located = any(sheet.find(PLACE_NAMES[role]) for role in ("latitude", "name", "group"))
    if not (located or lists_places(sheet)) and _has_times(sheet):
        raise InputError(f"This file holds readings, not coordinates. {READINGS_GO}")


def _has_times(sheet: Sheet) -> bool:
    return bool(dated_columns(sheet) or find_time_columns(sheet, Log(ReadOptions())))


def what_it_is(file: Upload) -> str | None:
    """What a file that the reader knows holds, and where it goes."""
    log = Log(ReadOptions())
    with suppress(InputError):
        sheet = open_sheet(next(Unpacker(log).tables(file)).data, log)
        if is_list_of_places(sheet, alone=True):
            return f"it lists the sensors' places. {PLACES_GO}"
        if any(column.kind == "number" for column in sheet.columns):
            return f"it holds readings. {READINGS_GO}"
    return None
