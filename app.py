"""The dashboard. Start it with `streamlit run app.py` or `stsrgl app`."""

from stsrgl.dashboard.page import navigation

navigation().run()
