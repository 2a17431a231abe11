"""A method's description, equation and citation."""

import streamlit as st

from stsrgl.dashboard.text import plain
from stsrgl.problem import Method


def method_card(method: Method) -> None:
    st.markdown(plain(method.description))
    st.latex(method.equation)
    st.caption(plain(method.citation))
