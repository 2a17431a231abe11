"""The data to learn a graph from: two moons, a market, or the loaded table."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import streamlit as st

from stsrgl.dashboard import picker, state, widgets
from stsrgl.dashboard.graph_learning.book import Market, Moons, log_returns, market, two_moons
from stsrgl.data.dataset import Dataset

MOONS, MARKET, TABLE = "Two moons", "Three-sector market", "Loaded table"


@dataclass(frozen=True, eq=False)
class Example:
    kind: str
    dataset: Dataset
    key: Hashable  # equal exactly when the dataset is
    public: bool = True


def choose_example() -> Example:
    """The choice of example, with its own controls in the sidebar."""
    first = TABLE if "data" in st.query_params else MOONS
    kind = widgets.choice("Example", "learning.example", [MOONS, MARKET, TABLE], first)
    with st.sidebar:
        if kind == MOONS:
            st.caption("Each point is a node, and its signal is its two coordinates.")
            moons = widgets.edit("learning.moons", Moons())
            return Example(kind, two_moons(moons), moons)
        if kind == MARKET:
            st.caption("Made-up stock prices, moved by the market, their sector and chance.")
            recipe = widgets.edit("learning.market", Market())
            example = Example(kind, market(recipe), recipe)
        else:
            picker.data_picker()
            example = Example(kind, state.dataset(), state.data_key(), state.scene().public)
        as_returns = st.toggle(
            "Turn prices into log-returns",
            kind == MARKET,
            key=f"learning.returns.{kind}",
            persist_state="session",
            help="Differences of logarithms, scaled to variance 1. Prices drift, so on raw "
            "prices unrelated stocks look alike.",
        )
    if not as_returns:
        return example
    key = example.key, "returns"
    returns = state.remembered("learning.returns", key, lambda: log_returns(example.dataset.values))
    return replace(example, dataset=replace(example.dataset, values=returns), key=key)
