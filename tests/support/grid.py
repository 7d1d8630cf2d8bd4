"""Driving the Design page's tables in Playwright. Rows count from 0."""

from playwright.sync_api import expect


def row_of(page, table, row):
    return page.locator(f".design-tables .{table} [role=rowgroup] .row").nth(row)


def cell(page, table, row, column):
    return row_of(page, table, row).locator(f'[data-label="{column}"] > *')


def open_row(page, table, row):
    """Select a row, which opens it in the side panel."""
    first = row_of(page, table, row).get_by_role("textbox").first
    first.click()
    title = first.get_attribute("aria-label").partition(" of ")[2]
    expect(page.locator(".st-key-row strong").first).to_have_text(title)


def edit_cell(page, table, row, column, text):
    """Replace a cell's text. It does not wait for the edit to be saved."""
    type_in_cell(page, table, row, column, text)
    page.keyboard.press("Enter")


def type_in_cell(page, table, row, column, text):
    cell(page, table, row, column).fill(text)


def pick_in_cell(page, table, row, column, name):
    """Check or uncheck one entry of a cell that holds a list."""
    cell(page, table, row, column).click()
    page.get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
