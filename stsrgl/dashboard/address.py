"""Keep the address bar and the visitor's state in step.

The query that comes with a message may be out of date, and then looks just like Back. So it
counts only on arriving at a page. After that web/address.js numbers and reports each Back or
Forward, and writes the server's query only once the server has followed the last of them.
"""

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlencode

import streamlit as st

from stsrgl.dashboard import scripts, sources, state
from stsrgl.dashboard.link_rules import rules_in, with_rules
from stsrgl.dashboard.notices import NoDataError, ignored_in_link
from stsrgl.dashboard.url import Query, from_query, to_query, within
from stsrgl.scene import SAVED, UPLOAD, Scene


def arriving_query() -> Query:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def follow(page: str, any_query: bool) -> None:
    """Take the state from a new address, and say what it asked for in vain."""
    me = state.visitor()
    query, visits = arriving_query() if page != me.page else {}, me.visits
    if visit := unfollowed_visit():
        query, visits = parse_qs(visit["query"], keep_blank_values=True), visit["visits"]
    query = {key: texts for key, texts in query.items() if not key.startswith("embed")}
    if query and (any_query or "data" in query):
        own = _of_page(query, page)
        scene, notices = _linked({key: query[key] for key in query if key not in own})
        state.show(scene)
        left = _of_page(me.choices, page)
        me.choices = {key: texts for key, texts in me.choices.items() if key not in left} | own
        me.link_notice = (scene, " ".join(notices[:5])) if notices else None
    me.page, me.visits = page, visits
    with st.container():
        if me.link_notice and me.link_notice[0] == me.scene:
            ignored_in_link(me.link_notice[1])


def unfollowed_visit() -> dict[str, Any] | None:
    """A Back or Forward that is yet to be followed. Its report may come with a fragment's."""
    visit = scripts.last_report("address")
    return visit if visit and visit["visits"] > state.visitor().visits else None


def write() -> None:
    """Make the address reproduce the scene and the page's own choices."""
    me = state.visitor()
    query = urlencode(to_query(me.scene) | _of_page(me.choices, me.page), doseq=True)
    scripts.mount("address", session=me.session, query=query, moves=me.moves, visits=me.visits)


def _of_page(query: Query, page: str) -> Query:
    return {key: texts for key, texts in query.items() if key.startswith(f"{page.lower()}.")}


def _linked(query: Query) -> tuple[Scene, list[str]]:
    scene, notices = from_query(query, [*sources.public_sources(), UPLOAD, SAVED])
    if not scene.public:
        # An address says nothing of the rows, sensors and links of the visitor's own data.
        now = state.scene() if state.scene().source == scene.source else Scene()
        kept = replace(scene, rows=now.rows, sensors=now.sensors, knocked_out=now.knocked_out)
        return replace(kept, settings=with_rules(kept.settings, rules_in(now.settings))), notices
    try:
        scene, misfits = within(scene, state.whole_dataset(scene))
    except NoDataError:
        return scene, notices
    return scene, notices + misfits
