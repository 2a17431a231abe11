"""The yardstick of benchmarks/browser.py: one slider and one Plotly chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

waves = st.slider("Waves", 1, 100, 1)
x = np.linspace(0, 1, 365)
figure = go.Figure(go.Scatter(x=x, y=np.sin(waves * x)), layout={"title": f"{waves} waves"})
st.plotly_chart(figure, key="chart")
