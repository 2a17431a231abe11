import pytest

from stsrgl.cli import main
from stsrgl.methods.registry import METHODS


def test_the_listing_has_one_row_for_each_method(capsys):
    assert main(["methods"]) == 0
    rows = [line.split()[0] for line in capsys.readouterr().out.splitlines() if line[:1] == " "]
    assert sorted(rows) == sorted(METHODS)


@pytest.mark.parametrize("name", METHODS)
def test_a_description_has_the_equation_and_every_setting(name, capsys):
    assert main(["methods", name]) == 0
    text = capsys.readouterr().out
    assert METHODS[name].equation in text
    assert all(f"\n  {setting} = " in text for setting in METHODS[name].defaults.declarations())


def test_a_description_shows_the_default_of_that_method(capsys):
    main(["methods", "tirso"])
    assert "step = 1.0 " in capsys.readouterr().out


def test_an_unknown_name_fails_with_the_known_ones(capsys):
    assert main(["methods", "glaso"]) == 1
    assert "glasso" in capsys.readouterr().err
