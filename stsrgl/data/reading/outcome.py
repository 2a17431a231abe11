"""What reading gives: a table with the decisions behind it, or a question."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from stsrgl.data.dataset import Dataset
from stsrgl.data.reading.options import ReadOptions
from stsrgl.errors import InputError
from stsrgl.settings import flag_of


@dataclass(frozen=True)
class Decision:
    """One thing that the reader did, the option that overrides it, and values worth offering."""

    text: str
    option: str | None = None
    choices: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Reading:
    """A table as read. `options` are the caller's; `columns` are all the names in the files."""

    dataset: Dataset
    decisions: tuple[Decision, ...]
    options: ReadOptions
    columns: tuple[str, ...] = ()

    @property
    def values(self) -> pd.DataFrame:
        return self.dataset.values


class NoRows(InputError):
    """The file has at most a heading."""

    def __init__(self, message: str = "The file has no rows of data.") -> None:
        super().__init__(message)


class Ambiguous(InputError):
    """The file can be read in more than one way, and `option` settles which.

    `choices` maps each value of the option to what it would mean. It is empty where any text
    may be the answer.
    """

    def __init__(self, cause: str, option: str, choices: dict[str, str] | None = None) -> None:
        super().__init__(cause, option, choices)
        self.cause, self.option, self.choices = cause, option, choices or {}

    def __str__(self) -> str:
        return self._advice(f'{self.option}="{value}"' for value in self.choices or ["..."])

    @property
    def command_message(self) -> str:
        """The message with the command's flag in place of the keyword argument."""
        quoted = (f'"{value}"' if " " in value else value for value in self.choices or ["..."])
        return self._advice(f"{flag_of(self.option)}={value}" for value in quoted)

    def _advice(self, spellings: Iterable[str]) -> str:
        meanings = [f" ({meaning})" if meaning else "" for meaning in self.choices.values()]
        ways = [way + meaning for way, meaning in zip(spellings, meanings or [""], strict=True)]
        return f"{self.cause} Use {' or '.join(ways)}."


@dataclass
class Log:
    """The options going into one step of reading, and the decisions coming out.

    `settled` holds what a file proved about an option, for the other files that leave it open.
    """

    options: ReadOptions
    decisions: list[Decision] = field(default_factory=list)
    settled: dict[str, str] = field(default_factory=dict)

    def note(self, text: str, option: str | None = None, choices: Iterable[str] = ()) -> None:
        self.decisions.append(Decision(text, option, tuple(choices)))
