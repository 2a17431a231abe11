"""Tell the visitor, in a sentence, why something cannot be shown."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from stsrgl.dashboard.text import plain
from stsrgl.errors import InputError


class NoDataError(InputError):
    """The chosen data is not there: it is yet to be fetched or read, or it is gone."""


@contextmanager
def sentences() -> Iterator[None]:
    """Show bad input as a sentence, and carry on after the block."""
    try:
        yield
    except NoDataError as error:
        st.warning(plain(error), icon=":material/folder_off:")
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
    except MemoryError:
        st.error("There is not enough memory for this. Use fewer rows or sensors.")


def ignored_in_link(reason: object) -> None:
    st.warning(f"Part of this link was ignored. {plain(reason)}", icon=":material/link_off:")
