"""A visitor without a browser: speaks Streamlit's websocket protocol and the live view's."""

import asyncio
import json
import time
from dataclasses import asdict
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from stsrgl.dashboard.live.wire import Ask

_LOST_AFTER_SECONDS = 4


class Visitor:
    """Keeps asking for the picture as link.js does, and notes what goes wrong."""

    def __init__(self, url: str, own_name: str, other_names: list[str]) -> None:
        self.url, self._own_name, self._other_names = url, own_name, other_names
        self.saw_own_name, self.answered_at = False, 0.0
        self.faults: list[str] = []
        self.message: dict[str, Any] = {}  # the live view's last reply
        self.parts: dict[str, Any] = {}
        self.widgets: dict[str, Any] = {}  # by label
        self.query, self.was_told_to_wait, self.bytes_received = "", False, 0
        self._page, self._session, self._view, self._fragment = "", "", "", ""
        self._asks = 0
        self._states: dict[str, WidgetState] = {}
        self._upload_urls: asyncio.Queue[Any] = asyncio.Queue()
        self._next_ask: asyncio.Task[None] | None = None

    async def arrive(self, page: str = "") -> None:
        address = self.url.replace("http", "ws", 1) + "/_stcore/stream"
        self._socket = await connect(address, max_size=None, proxy=None, ping_interval=None)
        self._listener = asyncio.create_task(self._listen())
        await self.open(page)

    async def leave(self) -> None:
        self._ask_in(None)
        await self._socket.close()
        await self._listener

    async def open(self, page: str) -> None:
        self._page, self._states = page, {}
        await self._rerun()

    async def slide(self, label: str, value: float | str) -> None:
        """Move the slider whose label starts so: to a number, or to the text of a stop."""
        slider = next(each for name, each in self.widgets.items() if name.startswith(label))
        state = self._states[slider.id] = WidgetState(id=slider.id)
        values = state.string_array_value if isinstance(value, str) else state.double_array_value
        values.data.append(value)
        await self._rerun()

    async def upload(self, name: str, content: bytes) -> None:
        request = BackMsg()
        request.file_urls_request.session_id = self._session
        request.file_urls_request.file_names.append(name)
        await self._socket.send(request.SerializeToString())
        urls = await self._upload_urls.get()
        await asyncio.to_thread(self._put, urls.upload_url, name, content)
        state = self._states["upload"] = WidgetState(id=self.widgets["file_uploader"].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        await self._rerun()

    def _put(self, path: str, name: str, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False
            token = http.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
            files, headers = {"file": (name, content)}, {"X-Xsrftoken": str(token)}
            http.put(self.url + path, files=files, headers=headers).raise_for_status()

    async def _rerun(self, fragment: str = "") -> None:
        request = BackMsg()
        state = request.rerun_script
        state.query_string, state.page_name, state.fragment_id = self.query, self._page, fragment
        state.widget_states.widgets.extend(self._states.values())
        await self._socket.send(request.SerializeToString())

    async def _listen(self) -> None:
        async for data in self._socket:
            assert isinstance(data, bytes)
            self.bytes_received += len(data)
            self.faults += [f"saw {name}" for name in self._other_names if name.encode() in data]
            self.saw_own_name |= self._own_name.encode() in data
            message = ForwardMsg.FromString(data)
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self._session = message.new_session.initialize.session_id
            elif kind == "file_urls_response":
                self._upload_urls.put_nowait(message.file_urls_response.file_urls[0])
            elif kind == "delta" and message.delta.HasField("new_element"):
                self._see(message.delta.new_element, message.delta.fragment_id)

    def _see(self, element: Any, fragment: str) -> None:
        kind = element.WhichOneof("type")
        shown = getattr(element, kind)
        if kind == "exception" or (kind == "alert" and shown.format == shown.ERROR):
            self.faults.append(str(shown))
        elif kind == "slider":
            self.widgets[shown.label.partition(" :")[0]] = shown
        elif kind == "file_uploader":
            self.widgets.setdefault(kind, shown)
        elif kind == "bidi_component" and shown.component_name == "stsrgl_address":
            self.query = json.loads(shown.json)["query"]
        elif kind == "bidi_component" and shown.component_name == "stsrgl_main":
            self._view, self._fragment = shown.id, fragment
            self._receive(json.loads(shown.bytes))

    def _receive(self, reply: dict[str, Any]) -> None:
        if self.message.get("status") != reply["message"]["status"]:
            self.answered_at = time.monotonic()
        message = self.message = reply["message"]
        picture, status = message["picture"], message["status"]
        holders = [picture, picture["preview"] or {}, *picture["frames"]]
        keys = {key for each in holders for key in each.values() if str(key).startswith("@")}
        self.parts = {
            key: part for key, part in (self.parts | reply["parts"]).items() if key in keys
        }
        self.was_told_to_wait |= status["state"] == "waiting"
        if status["state"] == "failed":
            self.faults.append(status["text"])
        if message["number"] == self._asks:
            pause = message["askAgainIn"] or (
                100 if reply["parts"] or keys - set(self.parts) else None
            )
            self._ask_in(pause and pause / 1000)

    def _ask_in(self, seconds: float | None) -> None:
        if self._next_ask:
            self._next_ask.cancel()
        self._next_ask = asyncio.create_task(self._ask(seconds)) if seconds else None

    async def _ask(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        while True:
            self._asks += 1
            ask = asdict(Ask(self._asks, list(self.parts), idle=True))
            self._states[self._view] = WidgetState(
                id=self._view, json_value=json.dumps({"ask": ask})
            )
            await self._rerun(self._fragment)
            await asyncio.sleep(_LOST_AFTER_SECONDS)
