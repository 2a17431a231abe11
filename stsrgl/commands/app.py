"""Start the dashboard in a browser."""

import argparse
import os
import sys
from pathlib import Path
from runpy import run_module

from stsrgl.data.samples import DATA_VARIABLE, app_folder, sample_folders
from stsrgl.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        metavar="DIR",
        help=f"also offer every folder in DIR that has a values.csv (or set {DATA_VARIABLE})",
    )
    parser.add_argument(
        "--port", type=int, help="the port to listen on (default: 8501 or the next)"
    )
    parser.add_argument(
        "--host",
        metavar="ADDRESS",
        help="listen on this address, such as 0.0.0.0 for a class (default: this machine only)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(arguments: argparse.Namespace) -> None:
    sample_folders(arguments.data)  # a wrong folder is refused here, not on the page
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise InputError(f"--port must be from 1 to 65535, not {arguments.port}.")
    if arguments.data:
        os.environ[DATA_VARIABLE] = str(Path(arguments.data).resolve())
    # Everything else comes from .streamlit/config.toml beside app.py.
    options = {
        "server.port": arguments.port,
        "server.address": arguments.host,
        "server.headless": arguments.no_browser,
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    run_module("streamlit", run_name="__main__")
