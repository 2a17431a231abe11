import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The reference data that lies beside the checkout, where there is any."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(autouse=True)
def main_module_restored(monkeypatch):
    """Streamlit's AppTest leaves its page as __main__, which a spawned worker would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
