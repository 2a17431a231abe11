"""Tell a file's format by its first bytes, whatever its name says."""

import io
import zipfile
from importlib.util import find_spec

from stsrgl.data.reading.delimited import read_delimited
from stsrgl.data.reading.folded import is_ghcn_daily, read_ghcn_daily
from stsrgl.data.reading.matrices import read_matlab, read_numpy
from stsrgl.data.reading.outcome import Log
from stsrgl.data.reading.parquet import read_parquet
from stsrgl.data.reading.sheet import Sheet, tidy_columns
from stsrgl.data.reading.sources import converted, zipped_format
from stsrgl.data.reading.workbook import read_workbook
from stsrgl.errors import InputError


def _read_netcdf(data: bytes, log: Log) -> Sheet:
    if not all(map(find_spec, ("xarray", "h5netcdf", "h5py", "cftime"))):
        raise InputError('To read NetCDF, install the extra: pip install "stsrgl[netcdf]".')
    output = converted("netcdf_to_parquet.py", data, "NetCDF file")
    if not output.startswith(b"PAR1"):
        raise InputError(output.decode())
    return read_parquet(output, log)


_READERS = {
    **dict.fromkeys([b"\x89HDF", b"CDF\x01", b"CDF\x02"], _read_netcdf),
    b"PAR1": read_parquet,
    b"\xd0\xcf\x11\xe0": read_workbook,
    b"\x93NUMPY": read_numpy,
    b"MATLAB 5": read_matlab,
    b"MATLAB 7.3": read_matlab,
}
_OTHER_FORMATS = {
    "a PDF document": (b"%PDF",),
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"),
    "NetCDF's CDF-5 form, which cannot be read": (b"CDF\x05",),
    "a web page or XML, which a failed download can leave": (b"<!doctype", b"<html", b"<?xml"),
    "JSON": (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"),
}


def open_sheet(data: bytes, log: Log) -> Sheet:
    for kind, marks in _OTHER_FORMATS.items():
        if data.startswith(marks) or data[:100].lstrip().lower().startswith(marks):
            raise InputError(f"This is {kind}. Save the table as CSV, Excel or Parquet.")
    reader = next((r for mark, r in _READERS.items() if data.startswith(mark)), read_delimited)
    if is_ghcn_daily(data):
        reader = read_ghcn_daily
    if data.startswith(b"PK\x03\x04"):
        is_npz = zipped_format(zipfile.ZipFile(io.BytesIO(data))) == "npz"
        reader = read_numpy if is_npz else read_workbook
    sheet = tidy_columns(reader(data, log), log)
    if reader in (read_numpy, read_matlab):  # These options have been used up.
        log.options = log.options.replace(layout="wide", variable=None)
    return sheet
