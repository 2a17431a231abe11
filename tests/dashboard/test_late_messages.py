"""A browser's message can carry the values of inputs that the server has since replaced."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.classroom import own_file, secret, until
from benchmarks.serving import serve
from benchmarks.visitor import Visitor


class Watcher(Visitor):
    def __init__(self, url):
        super().__init__(url, secret(0), [])
        self.pickers, self.texts = [], []

    def _see(self, element, fragment):
        super()._see(element, fragment)
        self.texts.append(element.markdown.body)
        if element.selectbox.label == "Data":
            self.pickers.append(element.selectbox)

    def has_read(self, words):
        return any(words in text for text in self.texts)


async def picker_after_a_hasty_page_switch(url):
    visitor = Watcher(url)
    await visitor.arrive("data")
    await until(lambda: visitor.has_read("144 sensors"))
    old = visitor.pickers[-1]
    stale = WidgetState(id=old.id, string_value=old.options[old.default])
    visitor._states[old.id] = stale
    await visitor.upload("mine.csv", own_file(0))
    await until(lambda: visitor.has_read("How it was read"))
    await asyncio.sleep(1.5)  # the run ends, and the server forgets the old picker's value
    visitor.pickers.clear()
    visitor._page, visitor._states = "results", {old.id: stale}
    await visitor._rerun()
    await until(lambda: visitor.pickers)
    await visitor.leave()
    return visitor.pickers[0]


def test_the_old_pickers_value_does_not_displace_an_upload():
    # Playwright may hold this thread's event loop.
    with serve() as server, ThreadPoolExecutor(1) as thread:
        picker = thread.submit(asyncio.run, picker_after_a_hasty_page_switch(server.url)).result()
    assert picker.options[picker.default] == "Your file: mine.csv"
