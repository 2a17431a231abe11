import json
import runpy
from html.parser import HTMLParser
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import stsrgl
from stsrgl import api
from stsrgl.cli import main
from stsrgl.data.reading import ReadOptions
from stsrgl.export.tables import filled_table
from stsrgl.methods.registry import DEFAULT_METHOD, METHODS
from stsrgl.storage import load_run

NAMES = ["=1+1", "<b>x</b>", "![](x)", "</script><i>", "it's"]
QUICK = ("--method", "interpolation")


def gappy_table(start="2024-01-01", steps=90):
    rng = np.random.default_rng(0)
    values = 20 + rng.normal(size=(steps, 1)).cumsum(axis=0) + 0.3 * rng.normal(size=(steps, 5))
    index = pd.date_range(start, periods=steps, name="time")
    table = pd.DataFrame(values.round(2), index, NAMES).mask(rng.random(values.shape) < 0.1)
    table.iloc[10:20, 0] = np.nan
    return table


TABLE = gappy_table()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("in.csv")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    TABLE.to_csv(folder / "in.csv")
    flags = ["--all", folder / "out", "--max-gap", 5, "--limit", 21, "--bootstrap", 2]
    assert main(["fill", *map(str, [folder / "in.csv", *flags, "--method", "em"])]) == 0
    return folder / "out"


@pytest.fixture
def fits(monkeypatch):
    """The settings of every fit that starts."""
    started, real = [], api.stream
    monkeypatch.setattr(
        api, "stream", lambda *a, **k: started.append(k["settings"]) or real(*a, **k)
    )
    return started


def fill(*words):
    return main(["fill", *map(str, words)])


def test_with_no_flags_it_fits_once_and_writes_only_the_wide_table(fits, capsys):
    assert fill("in.csv", "-o", "out.csv") == 0
    assert len(fits) == 1 and sorted(p.name for p in Path().iterdir()) == ["in.csv", "out.csv"]
    np.testing.assert_array_equal(
        pd.read_csv("out.csv", index_col="time", engine="pyarrow"), stsrgl.fit(TABLE).filled
    )
    said = capsys.readouterr()
    assert not said.out and f"Filled {TABLE.isna().sum().sum()} of 450 cells" in said.err


@pytest.mark.parametrize("layout", [(), ("--long",)])
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_the_reader_gets_back_the_names_and_the_readings(name, layout):
    assert fill("in.csv", "-o", name, *layout, *QUICK) == 0
    back = stsrgl.read(name).values
    assert set(back.columns) == set(NAMES) and back.index.equals(TABLE.index)
    np.testing.assert_array_equal(back[NAMES], stsrgl.fit(TABLE, "interpolation").filled)


def test_excel_sets_off_exactly_the_fills():
    fill("in.csv", "-o", "out.xlsx", *QUICK)
    rows = openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2, min_col=2)
    assert [[bool(cell.font.i) for cell in row] for row in rows] == TABLE.isna().values.tolist()


def test_a_gap_past_the_longest_stays_empty_in_every_output(everything):
    filled = pd.read_csv(everything / "filled.csv", index_col=0, engine="pyarrow").to_numpy()
    flags = pd.read_csv(everything / "filled-cells.csv", index_col=0).to_numpy()
    intervals = pd.read_csv(everything / "intervals.csv", engine="pyarrow")
    assert np.isnan(filled[10:20, 0]).all() and np.isfinite(filled[:, 1:]).all()
    np.testing.assert_array_equal(flags, TABLE.isna() & np.isfinite(filled))
    np.testing.assert_array_equal(intervals["value"], filled[flags == 1])
    assert intervals.eval("lower < value < upper").all()
    assert pd.read_csv(everything / "means.csv").query("period == '2024-01'")["partial"].sum() == 1


def test_the_snippet_the_settings_and_the_saved_run_repeat_the_result(everything):
    repeated, saved = runpy.run_path(everything / "snippet.py"), everything / "run.stsrgl"
    np.testing.assert_array_equal(
        repeated["filled"], pd.read_csv(everything / "filled.csv", index_col=0, engine="pyarrow")
    )
    assert json.loads((everything / "settings.json").read_text()) == (
        repeated["fit"].settings.to_dict()
    )
    assert stsrgl.load(saved).filled.equals(repeated["fit"].filled)


def test_edge_lists_and_graphml_hold_the_fits_graphs(everything):
    fit = stsrgl.load(everything / "run.stsrgl")
    for name, graph in (("edges", fit.undirected), ("arrows", fit.directed)):
        listed, back = (
            pd.read_csv(everything / f"{name}.csv", engine="pyarrow"),
            nx.read_graphml(everything / f"{name}.graphml"),
        )
        np.testing.assert_array_equal(listed["weight"], getattr(fit, name)["weight"])
        assert listed["stability"].isin([0, 0.5, 1]).all() and len(listed)
        assert list(back) == NAMES and back.is_directed() == graph.is_directed()
        matrix = nx.to_numpy_array(graph)
        between = matrix - np.diag(np.diag(matrix))
        np.testing.assert_array_equal(nx.to_numpy_array(back), np.abs(between))
        np.testing.assert_array_equal(nx.to_numpy_array(back, weight="signed_weight"), between)
    own = [value for _, value in back.nodes(data="own_lag_1", default=0)]
    np.testing.assert_array_equal(own, np.diag(fit.transition))


def test_files_record_the_limit_and_the_level_that_they_used():
    files = "--means m.csv --intervals i.parquet --errors e.csv --report r.html -o f.xlsx"
    assert fill("in.csv", *files.split(), "--limit", 20.1234567, "--level", 0.95) == 0
    assert pd.read_csv("m.csv")[["limit", "level"]].eq([20.1234567, 0.95]).all(axis=None)
    assert (
        set(pd.read_parquet("i.parquet")["level"]) == set(pd.read_csv("e.csv")["level"]) == {0.95}
    )
    recorded = {each.name: each.value for each in openpyxl.load_workbook("f.xlsx").custom_doc_props}
    assert recorded == {"limit": 20.1234567, "level": 0.95}
    report = Path("r.html").read_text(encoding="utf-8")
    assert "days over 20.1234567" in report and "95% band" in report and "90% band" not in report


def test_the_report_links_to_nothing_and_keeps_names_as_text(everything):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((everything / "report.html").read_text(encoding="utf-8"))
    assert not {"b", "i", "img"} & {tag for tag, _ in tags}
    assert {a.get("src") or a.get("href") for _, a in tags} == {None, "data:,"}
    assert set(NAMES) <= set(texts)
    assert any("stsrgl.read('in.csv')" in text for text in texts)
    assert any("hidden readings the fills were off by" in text for text in texts)


@pytest.mark.parametrize("method", ["bsum", "var", "glasso", "interpolation"])
def test_all_writes_what_the_method_can_give(method):
    assert fill("in.csv", "--all", "out", "--method", method) == 0
    outputs = METHODS[method].outputs
    assert Path("out/report.html").exists() and not Path("out/intervals.csv").exists()
    assert Path("out/filled.csv").exists() == ("signal" in outputs)
    assert Path("out/arrows.csv").exists() == ("transition" in outputs)


def test_a_saved_model_fills_new_rows_without_a_fit(everything, fits, capsys):
    new, model = gappy_table("2025-01-01", 60), everything / "run.stsrgl"
    new[NAMES[::-1]].to_csv("new.csv")
    assert fill("new.csv", "-o", "out.csv", "--model", model, "--check", "--snippet", "s.py") == 0
    expected = filled_table(stsrgl.load(model).apply(new), max_gap=5)
    np.testing.assert_array_equal(pd.read_csv("out.csv", index_col=0, engine="pyarrow"), expected)
    np.testing.assert_array_equal(runpy.run_path("s.py")["filled"], expected)
    assert not fits and "hidden readings" in capsys.readouterr().err


def test_a_saved_run_keeps_its_longest_gap_limit_level_and_reading_decisions():
    flags = ["--max-gap", 5, "--limit", 21.5, "--level", 0.8, "--ignore-columns", NAMES[-1]]
    assert fill("in.csv", "--save", "run.stsrgl", *QUICK, *flags) == 0
    run = load_run("run.stsrgl")
    assert run.options == {"long": False, "max_gap": 5, "limit": 21.5, "level": 0.8}
    read = stsrgl.read("in.csv", ignore_columns=NAMES[-1])
    assert run.decisions == tuple(map(str, read.decisions)) != ()


def test_a_saved_model_refuses_rows_with_another_time_step(everything, capsys):
    TABLE.set_axis(pd.date_range("2025", periods=90, freq="h", name="time")).to_csv("hourly.csv")
    assert fill("hourly.csv", "-o", "out.csv", "--model", everything / "run.stsrgl") == 1
    assert "01:00:00 apart" in capsys.readouterr().err


def test_the_check_keeps_fixed_settings_and_chooses_the_others_again(fits):
    assert fill("in.csv", "--check", "--method", "em", "--alpha1", "2") == 0
    assert fits == [api.configure("em", alpha1=2)] * 2


def test_help_lists_the_default_methods_settings_and_the_readers_options(capsys):
    with pytest.raises(SystemExit):
        fill("--help")
    shown = capsys.readouterr().out
    for name in [*METHODS[DEFAULT_METHOD].defaults.declarations(), *ReadOptions.declarations()]:
        assert f"--{name.replace('_', '-')} " in shown


def test_ambiguous_dates_are_refused_with_the_flag_that_settles_them(capsys):
    Path("dates.csv").write_text("day,a\n03/04/2020,1\n05/06/2020,\n07/08/2020,3\n04/09/2020,3\n")
    assert fill("dates.csv", "-o", "out.csv", *QUICK) == 1
    assert "--date-order" in capsys.readouterr().err
    assert fill("dates.csv", "-o", "out.csv", "--date-order", "day-first", *QUICK) == 0
    assert pd.read_csv("out.csv")["time"][0] == "2020-04-03"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("in.csv", "Say where to write"),
        ("absent.csv -o out.csv", "absent.csv"),
        ("absent.csv --all new", "absent.csv"),
        ("in.csv -o in.csv", "never replaced"),
        ("in.csv -o out.csv --edges ./in.csv", "never replaced"),
        ("in.csv -o out.csv --edges out.csv", "both go to out.csv"),
        ("in.csv -o out.doc", "must end in .csv"),
        ("in.csv -o absent/out.csv", "folder does not exist"),
        ("in.csv -o .", "not an ordinary file"),
        ("in.csv -o out.csv --method magic", "no method 'magic'"),
        ("in.csv -o out.csv --method var", "does not fill gaps"),
        ("in.csv --intervals out.csv --method bsum", "does not give uncertainty"),
        ("in.csv -o out.csv --method interpolation --tau 1", "has no --tau"),
        ("in.csv -o out.csv --method interpolation --bootstrap 5", "does not learn a graph"),
        ("in.csv -o out.csv --max-gap 1.5", "--max-gap must be a whole number"),
        ("in.csv -o out.csv --model in.csv", "not a saved run"),
        ("in.csv -o out.csv --model m --alpha1 3", "saved settings"),
    ],
)
def test_a_bad_request_gets_one_line_before_any_fit_and_leaves_nothing(
    words, message, fits, capsys
):
    before = Path("in.csv").read_bytes()
    assert fill(*words.split()) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not fits and [path.read_bytes() for path in Path().iterdir()] == [before]


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_to_the_input_is_not_written_through(link, capsys):
    link(Path("alias.csv"), "in.csv")
    assert fill("in.csv", "-o", "alias.csv") == 1
    assert "never replaced" in capsys.readouterr().err


def test_excels_row_limit_is_met_before_the_fit(fits, capsys):
    np.savez("big.npz", values=np.random.default_rng(0).random((2**16, 16)))
    assert fill("big.npz", "-o", "out.xlsx", "--long") == 1
    assert "1,048,576 rows" in capsys.readouterr().err and not fits


def test_all_writes_the_other_files_for_a_table_too_small_to_check(capsys):
    TABLE.iloc[:6, :1].to_csv("small.csv")
    assert fill("small.csv", "--all", "out") == 0
    said = capsys.readouterr().err
    assert "6 steps × 1 sensor," in said
    assert "Not checked" in said
    assert Path("out/filled.csv").exists()
    assert not Path("out/errors.csv").exists()
    assert fill("small.csv", "--errors", "errors.csv") == 1


def test_a_saved_model_brings_its_longest_gap_limit_and_level(everything, capsys):
    def means(*words):
        model = "--model", str(everything / "run.stsrgl")
        assert main(["fill", "in.csv", *model, "-o", "out.csv", "--means", "m.csv", *words]) == 0
        stated = pd.read_csv("m.csv").filter(["max_gap", "limit", "level"]).iloc[0].to_dict()
        return stated, pd.read_csv("out.csv").isna().sum(axis=None)

    assert means() == ({"max_gap": 5, "limit": 21, "level": 0.9}, 10)
    assert "As in the saved run: --limit 21, --max-gap 5." in capsys.readouterr().err
    changed = "--max-gap", "auto", "--level", "0.5", "--save", "half.stsrgl"
    assert means(*changed) == ({"limit": 21, "level": 0.5}, 0)
    assert means("--model", "half.stsrgl", "--limit", "auto") == ({"level": 0.5}, 0)


def test_a_saved_limit_holds_on_rows_that_lack_its_sensor():
    assert main(["fill", "in.csv", "--save", "run.stsrgl", "--limit", "it's=21"]) == 0
    gappy_table("2024-04-01", 10).drop(columns="it's").to_csv("new.csv")
    assert main(["fill", "new.csv", "--model", "run.stsrgl", "--means", "m.csv"]) == 0
    assert set(pd.read_csv("m.csv").query("limit == 21")["sensor"]) == {"it's"}
