"""What cells and column names look like. Patterns suit both Python's `re` and Arrow's RE2."""

import re
import unicodedata

_MARKERS = (
    "NA|N/A|n.a.|n.a|NaN|-NaN|NaT|<NA>|Null|None|nil|Missing|NoData|No data|n/d|\\N|-|--|---|----|"
    "–|—|?|.|..|...|*|**|***|M|#N/A|#NV|#DIV/0!|#VALUE!|#REF!|#NUM!|#NAME?|#NULL!"
)
MISSING_MARKERS = frozenset(
    spelling
    for marker in _MARKERS.split("|")
    for spelling in (marker, marker.lower(), marker.upper(), marker.title())
)

_YEAR = r"(?:1[6-9]|2\d)\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATES = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?",
    r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)",
    rf"{_DAY}[-/ ]?{_MONTH}[-/, ]*(?:\d{{4}}|\d\d)",
    rf"{_MONTH}[-/ ]{_DAY}[-/, ]+\d{{4}}",
    rf"\d{{4}}[-/ ]{_MONTH}(?:[-/ ]\d\d?)?",
    rf"{_MONTH}(?:[-/ ]\d{{4}}|-\d\d)",
    rf"{_YEAR}(?:[-/m]\d\d?|[- ]?q[1-4]|-?w\d\d)",
    rf"\d\d?[-/]{_YEAR}",
    rf"{_YEAR}[01]\d[0-3]\d",
)
CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d(?:[.,]\d+)?))?)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?P<zone>(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?|z|[a-z]{3,4})?"
)
# A period, written as its start and its end or length, is timed by its start.
_PERIOD_END = (
    rf"(?:/| ?– ?| - | to )(?:(?:{'|'.join(_DATES)})(?:[t ,]+\d\d?:\d\d.*)?|\d\d?:\d\d.*|pt?\d\w+)"
)
STAMP = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<date>{'|'.join(_DATES)})(?:[t ,_:]+{CLOCK})?(?:{_PERIOD_END})?$"
)
# Marks that refer to a footnote, such as "estimated", and leave the number as it is.
FOOTNOTE = "[*#†‡]+"

_is_stamp = re.compile(STAMP).match
_is_clock = re.compile(rf"(?i)(?=\d\d?(?::\d\d|\.\d\d\.\d\d| ?[ap]m)){CLOCK}").fullmatch
_is_number = re.compile(
    rf"[-+−(]?[$€£]?[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?[-)%€]?(?:{FOOTNOTE})?"
).fullmatch
_is_unit = re.compile(
    r"(?i)[\[(].*[\])]|.*[°%µμ³²].*|[a-z]{1,4}/[a-z]{1,3}\^?\d?|units?|deg.{0,8}|pp[mbt]|[hk]pa"
    r"|mbar|(?-i:[mck]m)|kg|[km]wh?|volts|[a-z]{1,4}(?: [a-z]{1,2}-[123])+|yyyy.*|dd.mm.*|hh:mm.*"
).fullmatch


def cell_kind(cell: str) -> str:
    """One of empty, number, date and text."""
    if not cell or cell in MISSING_MARKERS:
        return "empty"
    if _is_stamp(cell) and not cell.isdigit():
        return "date"
    return "number" if _is_number(cell) else "text"


def is_clock(cell: str) -> bool:
    return bool(_is_clock(cell))


def is_unit(cell: str) -> bool:
    return bool(_is_unit(cell))


def name_key(name: str) -> str:
    """A column's name without case, accents, punctuation or a bracketed unit."""
    bare = re.sub(r"(?<=.)[\[(].*[\])]$", "", name)
    letters = unicodedata.normalize("NFKD", bare.casefold())
    return "".join(letter for letter in letters if letter.isalnum())


def bracketed_unit(name: str) -> str:
    """The unit in a name such as "Depth (cm)", or else nothing."""
    found = re.search(r"[\[(]([^\[(]+)[\])]$", name)
    return found[1] if found and (is_unit(found[1]) or found[1] in ("m", "K")) else ""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_is_time_name = re.compile(
    r"(?:local|utc|gmt|unix|epoch|obs|observation|sample|start|elapsed|mess)?"
    r"(?:date|time|datetime|timestamp|datum|zeit|uhrzeit|zeitstempel|fecha|hora|heure|tijd|ora)"
    r"(?:local|utc|gmt\d*|s|ms|sec|unix)?|utc|epoch|unix|step|timestep|yyyymm(?:dd)?(?:hh)?"
).fullmatch


def is_time_name(name: str) -> bool:
    return bool(_is_time_name(name_key(name)))


# These name a time only where the column's values bear it out: T is as often a temperature.
LOOSE_TIME_NAMES = _words("t ts dt day week month hour period seconds minutes hours days")
CALENDAR_NAMES = {
    "year": _words("year yr yyyy yy jahr annee ano anno"),
    "month": _words("month mo mon mm monat mois mes"),
    "day": _words("day dy dd dayofmonth tag jour dia"),
    "hour": _words("hour hr hh stunde hourofday hhmm hrmin hourminute"),
    "minute": _words("minute min mn mm"),
    "second": _words("second sec ss"),
    "dayofyear": _words("doy dayofyear yday jday julianday"),
    "other": _words("week weekday dayofweek quarter"),
}
# Shorter ones, such as min and sec, could as well name a series.
CALENDAR_WORDS = {name for names in CALENDAR_NAMES.values() for name in names if name[3:]}
COUNTER_NAMES = (
    "",
    *_words(
        "record recordid recordno recordnumber rec recno row rowid rowno rownumber index idx id "
        "no nr lfdnr num number n i seq sequence counter count scan sample obs line entryid "
        "unnamed0 indexlevel0"
    ),
)
# In order of preference.
SENSOR_NAMES = _words(
    "sensor stationid stationsid station stationcode stn siteid site sitecode location "
    "locationname locationid sensorid sensorname node nodeid device deviceid logger loggerid "
    "meter meterid ticker symbol series seriesid uniqueid stationname sitename"
) + tuple(
    thing + number
    for thing in _words("station site stn sta gauge gage well buoy sensor logger device meter wban")
    for number in _words("id no nr num number code")
)
PARAMETER_NAMES = _words(
    "parameter parametername variable pollutant element datatype metric measurand quantity"
)
VALUE_NAMES = _words("value values reading measurement concentration result wert valeur valor")
UNIT_NAMES = _words("unit units unitsofmeasure uom")
NOTE_NAMES = _words("note notes comment comments remark remarks event events")
PLACE_NAMES = {
    "latitude": _words("latitude lat sitelatitude stationlatitude coordinateslatitude breite"),
    "longitude": _words(
        "longitude lon long lng sitelongitude stationlongitude coordinateslongitude lange"
    ),
    "x": _words("x easting"),
    "y": _words("y northing"),
    "name": _words("name stationname sitename localsitename locationname"),
    "group": _words("group sector"),
}
POSITION_NAMES = {*PLACE_NAMES["latitude"], *PLACE_NAMES["longitude"], "elevation", "altitude"}

is_comment = re.compile(r"[#%!](?:$|[ \t])|##|%%|//|```").match
is_id_name = re.compile(
    r"(?i)(?:(?:^|[\W_])(?:id|no|nr|num|code|serial|gau?ge|well|buoy|plot)|number|nummer)\W*$"
).search
is_flag_name = re.compile(r"(?i)(?:^|[\W_])(?:q?flags?|qc|qa|qn_\d+|attributes)$").search
