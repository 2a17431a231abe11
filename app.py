"""The dashboard. Start it with `streamlit run app.py` or `stsrgl app`."""

from stsrgl.dashboard.live.component import preload

preload()  # first, so that the browser loads its libraries while the server imports its own

from stsrgl.dashboard.page import navigation  # noqa: E402

navigation().run()
