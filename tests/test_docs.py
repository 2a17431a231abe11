"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import stsrgl
from stsrgl import cli

ROOT = Path(__file__).resolve().parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(name, language):
    text = PAGES[name].read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(name):
    lines = [
        shlex.split(line, comments=True) for b in blocks(name, "sh") for line in b.splitlines()
    ]
    return [words[1:] for words in lines if words[:1] == ["stsrgl"]]


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_the_python_examples_run(name, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(name, "python")), encoding="utf-8")
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("name", [name for name in PAGES if commands(name)])
def test_the_commands_run_or_if_they_serve_or_take_minutes_are_understood(
    name, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    table = stsrgl.sample("pm10_germany_2003").values.iloc[:, :6]
    files = {
        "air": table[:200],
        "2023": table[:100],
        "2024": table[100:200],
        "next-week": table[-7:],
    }
    for stem, rows in files.items():
        rows.to_csv(f"{stem}.csv")
    for words in commands(name):
        if words[0] in ("fill", "methods"):
            assert cli.main(words) == 0, words
        else:
            assert cli._parse(words).run


@pytest.mark.parametrize("name", PAGES)
def test_every_link_to_a_file_leads_to_one(name):
    text = re.sub(r"`[^`]*`", "", PAGES[name].read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [each for each in targets if not (PAGES[name].parent / each).exists()] == []
