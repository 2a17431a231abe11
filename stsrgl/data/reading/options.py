"""The reader's options. Each overrides a decision that it otherwise takes from the file."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from stsrgl.errors import InputError
from stsrgl.settings import Declared, Setting, setting

NONE, ALL = "none", "all"


@dataclass(frozen=True)
class Option(Setting):
    """A setting that may also be free text (kind str) or a list of texts (kind tuple)."""

    def check(self, value: object) -> Any:
        if self.kind is int and isinstance(value, str) and value.isdecimal():
            value = int(value)  # The answers to a question are all text.
        if value is None or self.choices or self.kind is int:
            return super().check(value)
        if self.kind is str:
            return self._text(value)
        several = isinstance(value, Iterable) and not isinstance(value, str)
        items: Any = value if several else [value]
        return tuple(self._text(item) for item in items)

    def _text(self, value: object) -> str:
        if not isinstance(value, str | Real):
            raise InputError(f"{self.name} takes text, not {value!r}.")
        return str(value)


def _option(label: str, meaning: str, kind: type = str, **limits: Any) -> Any:
    return setting(None, label, meaning, kind=kind, **limits)


@dataclass(frozen=True)
class ReadOptions(Declared):
    """None, the default of every option, leaves the decision to the reader."""

    variable: tuple[str, ...] | None = _option(
        "Variable",
        "Which variables to read, where a file has several, or all. "
        "Default: the first well-covered one.",
        tuple,
    )
    sheet: str | None = _option("Sheet", "Which sheet of a workbook to read.")
    layout: str | None = _option(
        "Layout",
        "wide: a column per sensor. long: a row per reading. transposed: a row per sensor.",
        choices=("wide", "long", "transposed"),
    )
    time_columns: tuple[str, ...] | None = _option(
        "Time columns", "The column with the time, or the date's and the hour's, or none.", tuple
    )
    sensor_columns: tuple[str, ...] | None = _option(
        "Sensor columns", "In a long table, the column or columns that name the sensor.", tuple
    )
    date_order: str | None = _option(
        "Date order",
        "How to read a date such as 03/04/2020.",
        choices=("day-first", "month-first", "year-first"),
    )
    timezone: str | None = _option(
        "Time zone", "The zone of the file's clock, such as Europe/Berlin, or none."
    )
    time_step: str | None = _option(
        "Time step",
        "The grid's step, such as 10min, 1h, 1D, B (business days) or MS (months). "
        "none keeps the rows as they are.",
    )
    repeats: str | None = _option(
        "Repeated times",
        "What to make of a sensor's several readings in one time step.",
        choices=("mean", "sum", "first", "last"),
    )
    decimal: str | None = _option(
        "Decimal mark", "point reads 1,234.5 and comma reads 1.234,5.", choices=("point", "comma")
    )
    missing: tuple[str, ...] | None = _option(
        "Missing codes",
        "Codes and words that mean no reading, in place of the codes found; or none.",
        tuple,
    )
    ignore_columns: tuple[str, ...] | None = _option("Leave out", "Columns to leave out.", tuple)
    keep_columns: tuple[str, ...] | None = _option(
        "Keep as series", "Columns to read as series although they look like something else.", tuple
    )
    header_row: int | None = _option(
        "Header row",
        "The number of the row with the column names, or 0 if there is none.",
        int,
        low=0,
        high=1000,
    )
    separator: str | None = _option(
        "Separator", "The character between columns, or the word tab or space."
    )
    encoding: str | None = _option("Encoding", "The text encoding, such as utf-8 or cp1252.")
    mask: str | None = _option("Mask", "In a .mat or .npz file, the mask's name, or none.")
    mask_marks: str | None = _option(
        "The mask marks", "What a 1 in the mask stands for.", choices=("readings", "gaps")
    )

    @classmethod
    def declarations(cls) -> dict[str, Any]:
        return {name: Option(**vars(each)) for name, each in super().declarations().items()}

    @property
    def variables(self) -> tuple[str, ...]:
        """`variable` as a list, which is empty where the reader is to choose."""
        return tuple(dict.fromkeys(self.variable or ()))

    def given(self) -> dict[str, Any]:
        """The options that are set: `stsrgl.read(path, **options.given())` reads the same way."""
        return {name: value for name, value in self.to_dict().items() if value is not None}
