"""Driving the Design page's tables in Playwright. A table is a canvas, so cells are reached by the keyboard."""

from playwright.sync_api import expect

COLUMNS = {
    "team": ["open", "#", "Name", "Goal", "Tools", "Profile", "Model"],
    "plan": ["open", "#", "Title", "Agents", "Input steps", "Instruction", "Expected output"],
}
ROW_PIXELS = 33
OPEN_X, NUMBER_X = 20, 58


def cell(page, table, row, column):
    """The cell's text for screen readers, to `expect` things of. Rows count from 0, and must be in sight."""
    return page.locator(f".st-key-{table} #glide-cell-{COLUMNS[table].index(column)}-{row}")


def open_row(page, table, row):
    """Select a row, which opens its form."""
    _click(page, table, row, OPEN_X)
    expect(page.locator(f".st-key-{table} .st-key-row")).to_be_visible()


def edit_cell(page, table, row, column, text):
    """Replace a cell's text. It does not wait for the edit to be saved."""
    type_in_cell(page, table, row, column, text)
    page.keyboard.press("Enter")
    expect(page.locator(".gdg-input")).to_have_count(0)


def type_in_cell(page, table, row, column, text):
    _open_cell(page, table, row, column)
    expect(page.locator(".gdg-input")).to_be_focused()
    page.locator(".gdg-input").fill(text)
    expect(page.locator(".gdg-input")).to_have_value(text)
    # The grid takes a key in at its next frame, which is sooner than any hand reaches Enter.
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")


def pick_in_cell(page, table, row, column, name):
    """Add one entry to a cell that holds a list."""
    _open_cell(page, table, row, column)
    page.get_by_role("option", name=name, exact=True).click()
    page.locator(f".st-key-{table} h3").click()


def _open_cell(page, table, row, column):
    _click(page, table, row, NUMBER_X)
    for name in COLUMNS[table][1 : COLUMNS[table].index(column)]:
        expect(cell(page, table, row, name)).to_be_focused()
        page.keyboard.press("ArrowRight")
    expect(cell(page, table, row, column)).to_be_focused()
    page.keyboard.press("Enter")


def _click(page, table, row, x):
    expect(cell(page, table, row, "#")).to_be_attached()
    position = {"x": x, "y": ROW_PIXELS * (row + 1.5)}
    surface = page.locator(f".st-key-{table} .dvn-scroller")
    surface.hover(position=position)
    surface.click(position=position)
