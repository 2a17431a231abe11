import threading

from streamlit.testing.v1 import AppTest

from stsrgl.dashboard import own_files
from stsrgl.dashboard.state import VisitorState
from stsrgl.data.reading import Upload, read
from stsrgl.data.samples import app_folder
from stsrgl.scene import UPLOAD, Scene


def page_with_a_file():
    app = AppTest.from_file(app_folder() / "pages" / "data.py", default_timeout=60)
    app.session_state["navigated"] = True
    file = Upload("mine.csv", b"date,a\n2020-03-01,1\n2020-03-02,\n2020-03-03,2\n")
    app.session_state["visitor"] = VisitorState(Scene(UPLOAD), files=own_files.OwnFiles((file,)))
    return app.run()


def test_a_file_is_read_once_and_by_a_worker_of_the_pool(monkeypatch):
    threads = []

    def watched(*files, **options):
        threads.append(threading.current_thread().name)
        return read(*files, **options)

    monkeypatch.setattr(own_files, "read", watched)
    app = page_with_a_file().run()
    assert threads == ["stsrgl-job"]
    assert any("1 sensor × 3 time steps" in each.value for each in app.markdown)


def test_a_file_too_large_for_memory_gets_a_sentence(monkeypatch):
    def exhausted(*files, **options):
        raise MemoryError

    monkeypatch.setattr(own_files, "read", exhausted)
    assert "not enough memory" in page_with_a_file().error[0].value
