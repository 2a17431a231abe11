import re

import pytest

from stsrgl.data.reading import Ambiguous
from stsrgl.errors import InputError
from tests.data.reading.made_files import (
    as_long,
    assert_same,
    columns_of,
    daily,
    network,
    opened,
    said,
)

TABLE = network()
CLEAN = TABLE.to_csv(lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)

SAVED_AS = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows code page": CLEAN.encode("cp1252"),
    "semicolons and decimal commas": TABLE.to_csv(sep=";", decimal=","),
    "tabs and decimal commas": TABLE.to_csv(sep="\t", decimal=","),
    "quoted decimal commas": TABLE.to_csv(decimal=","),
    "bars": TABLE.to_csv(sep="|"),
    "aligned with spaces": TABLE.to_csv(sep=" ", na_rep="NA").replace(" 0", "    0"),
    "all quoted, with spaces": TABLE.to_csv(quoting=1).replace(",", ", "),
    "titles": "Network report, 2021\nExported,2021-05-01\n\n" + CLEAN,
    "padded titles": "Network report,,,\n,,,\n" + CLEAN,
    "comments": "# made by a logger, v2\n# units: mm, mm, mm, mm\n" + CLEAN,
    "many comments": "# a remark, with a comma\n" * 120 + CLEAN,
    "commented header": "# " + CLEAN,
    "separator line": "sep=;\n" + TABLE.to_csv(sep=";"),
    "units": f"{HEADER}\n,°C,m/s,%\n{BODY}",
    "field formats": f"{HEADER}\n20d,14n,14n,14n\n{BODY}",
    "groups above the names": f",North,North,South\n{CLEAN}",
    "positions under the names": f"{HEADER}\nheight,12,40,7\n{BODY}",
    "empty rows and columns": "".join(f",{line},,\n\n" for line in CLEAN.splitlines()) + ",,,,,,\n",
    "totals and a footer": CLEAN + "Total,1,2,3\n\nSource: the agency, 2021",
    "header repeated": CLEAN.replace("2021-03-15", HEADER + "\n2021-03-15"),
    "trailing separators under a bare header": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "no name over the row labels": CLEAN.removeprefix("time,"),
    "newest first": TABLE[::-1].to_csv(),
    "shuffled": TABLE.sample(frac=1, random_state=0).to_csv(),
    "every row twice": CLEAN + BODY,
    "row numbers": TABLE.reset_index().to_csv(),
    "time last": TABLE.assign(time=TABLE.index).to_csv(index=False),
    "remarks": TABLE.assign(remark=["ok", "checked,\ntwice", ""] * 10).to_csv(),
    "typographic minus": re.sub(",-", ",−", CLEAN),
    "a row per sensor": TABLE.T.rename(columns=lambda day: day.date()).to_csv(),
    "long": as_long(TABLE).to_csv(index=False),
    "long, other names": as_long(TABLE).to_csv(index=False, header=["when", "where", "much"]),
    "long, no header": as_long(TABLE).to_csv(index=False, header=False),
    "long, with row numbers": as_long(TABLE).to_csv(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(form):
    assert_same(opened(SAVED_AS[form]).values, TABLE)


def test_another_code_page_can_be_named():
    content = daily(Москва=[1, 2]).encode("cp1251")
    assert "cp1252" in said(opened(content))
    assert columns_of(content, encoding="cp1251") == {"Москва": [1, 2]}


def test_an_accent_far_down_the_file_decides_the_encoding():
    content = "step,sensor,value\n" + "".join(f"{i},a,1\n" for i in range(5000)) + "1,é,2\n"
    assert list(opened(content.encode("cp1252")).values) == ["a", "é"]


def test_commas_in_names_and_numbers_are_not_taken_for_the_separator():
    content = "Temp, C;Hum, %\n1,5;2,5\n3,5;4,5\n"
    with pytest.raises(Ambiguous, match="separat"):
        opened(content)
    assert columns_of(content, separator=";") == {"Temp, C": [1.5, 3.5], "Hum, %": [2.5, 4.5]}


def test_a_shared_unit_row_gives_the_unit():
    assert opened("time,a,b\n,[°C],[°C]\n2021-03-01,1,2\n2021-03-02,3,4\n").dataset.unit == "°C"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,b\n1,2\n,\n5,6\n,\n", {"a": [1, None, 5], "b": [2, None, 6]}),
        ("a,b\n1,2\n\n5,6\n", {"a": [1, 5], "b": [2, 6]}),
        ("a,b\nNA,NA\n5,6\n7,8\n", {"a": [None, 5, 7], "b": [None, 6, 8]}),
        ("level\n1.5\n\n2.5\n", {"level": [1.5, None, 2.5]}),
        ("water level\n1.5\n2.5\n", {"water level": [1.5, 2.5]}),
        ("1.5,2\n3,4\n", {"column 1": [1.5, 3], "column 2": [2, 4]}),
        ("5,2\n3,4\n", {"column 1": [5, 3], "column 2": [2, 4]}),
        ("NaN,2\n3,4\n5,6\n", {"column 1": [None, 3, 5], "column 2": [2, 4, 6]}),
        ("001,002\n3,4\n5,6\n", {"001": [3, 5], "002": [4, 6]}),
        ("7731,7675\n3.5,4.1\n5.2,6.5\n", {"7731": [3.5, 5.2], "7675": [4.1, 6.5]}),
        (",0,1\n0,3,4\n1,5,6\n", {"0": [3, 5], "1": [4, 6]}),
        ("0,1,2\n3,4,9\n5,6,1\n", {"0": [3, 5], "1": [4, 6], "2": [9, 1]}),
        ("step,10,20\n0,3,4\n2,5,6\n3,1,1\n", {"10": [3, None, 5, 1], "20": [4, None, 6, 1]}),
        ("a,a\n1,2\n3,4\n", {"a": [1, 3], "a (2)": [2, 4]}),
        ("time,a,b\n2021-03-01,1\n2021-03-02,3,4\n", {"a": [1, 3], "b": [None, 4]}),
        ("time,a,b\n2021-03-01,1,\n2021-03-02,3,\n", {"a": [1, 3], "b": [None, None]}),
        ("time,NA,None\n2021-03-01,1,2\n", {"NA": [1], "None": [2]}),
        ("time,'=1+1,<b>x</b>\n2021-03-01,1,2\n", {"=1+1": [1], "<b>x</b>": [2]}),
    ],
)
def test_names_and_gaps_are_told_from_readings(content, expected):
    assert columns_of(content) == expected


def test_the_header_row_can_be_set():
    assert columns_of("5,2\n3,4\n", header_row=1) == {"5": [3], "2": [4]}
    assert list(opened("0,1,2\n3,4,5\n", header_row=0).values.iloc[0]) == [0, 1, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("time,a\n", "no rows"),
        ("name,town\nx,y\nz,w\n", "no column of numbers"),
        ("time,a\n2021-03-01,NA\n", "Every reading is missing"),
        ("time,a,b\n2021-03-01,1,2\n\n2021-03-02,3,5,4\n2021-03-03,1,2\n", "Row 4 has 4 cells"),
        ("time,a\n2021-03-01,1,5\n2021-03-02,3,5\n", "Row 2 has 3 cells"),
        ("time,a,b\n2021-03-01,1,2\n2021-03-02,3,4\n2021-03-03,5", "cut short .* row 4"),
        ("time,a,b\n2021-03-01,1,2\n2021-03-02,3,4\n2021-0", "cut short .* row 4"),
        ('time,a,b\n2021-03-01,1,2\n2021-03-02,3,"x\n2021-03-03,5,6\n', "row 3 is never closed"),
        ("time,a\n2021-03-01,1\n,2\n2021-03-03,3\n", "Row 3 has no time"),
        ("time,a\n2021-02-27,1\n2021-02-28,2\n2021-02-30,3\n", 'Row 4 has "2021-02-30"'),
        ("<!DOCTYPE html><html>Not found</html>", "web page"),
        ('[{"a": 1}]', "JSON"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        opened(content)
