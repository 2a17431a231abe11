"""What a visitor does on any page."""

import pandas as pd
from playwright.sync_api import expect


def idle(page):
    """Wait for the script's end. Until then, what it replaces is still in the page, or hidden."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def finished(page):
    """Wait until no script runs and no job has a bar, at one and the same moment."""
    at_rest = "[data-test-script-state=notRunning]:not(:has([data-testid=stProgress]))"
    expect(page.locator(at_rest)).to_be_attached()


def give(page, name, content, field=0):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv()
    data = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    fields = page.locator("input[type=file]")
    expect(fields.nth(field)).to_be_attached()
    idle(page)  # a field is drawn anew once it has handed its file over
    fields.nth(field).set_input_files(file)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.get_by_role("tabpanel", name=name)


def download(page, label, folder):
    button = page.get_by_role("button", name=label)
    expect(button).to_be_visible()
    idle(page)
    with page.expect_download() as started:
        button.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path
