import inspect
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import stsrgl

FUNCTIONS = [name for name in stsrgl.__all__ if inspect.isfunction(getattr(stsrgl, name))]


def test_the_package_loads_its_names_on_first_use():
    program = (
        "import sys, stsrgl; assert 'numpy' not in sys.modules; "
        "print(stsrgl.api.configure(lags=2).lags, stsrgl.__version__)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["2", version("stsrgl")]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_each_parameter_and_its_result(name):
    function = getattr(stsrgl, name)
    signature, text = inspect.signature(function), inspect.getdoc(function)
    described = text.partition("Args:")[2]
    assert [each for each in signature.parameters if each not in described] == []
    assert signature.return_annotation is None or "Returns:" in text


def test_mypy_sees_through_the_lazy_names(tmp_path):
    program = """import stsrgl
stsrgl.fit([[1.0]], settings=stsrgl.api.configure()).interval(0.9)
stsrgl.fitt(3)
stsrgl.fit(3).nonsense
stsrgl.check_trust(3, level="high")
"""
    # Other packages go unread, which keeps this quick.
    options = ["--no-site-packages", "--follow-imports=silent", "--cache-dir", tmp_path]
    command = [sys.executable, "-m", "mypy", *options, "-c", program]
    (tmp_path / "mypy.ini").write_text("[mypy]\nignore_missing_imports = true\n")
    command += ["--config-file", tmp_path / "mypy.ini"]
    found = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])
    errors = [line for line in found.stdout.splitlines() if ": error:" in line]
    assert [line.split(":")[1] for line in errors] == ["3", "4", "5"], found
