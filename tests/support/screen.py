"""Finding things on a page in Playwright, as a person would name them."""

import re

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect


def press(scope, name):
    """A button's accessible name also holds its icon, before it, and a popover's arrow, after it."""
    scope.get_by_role("button", name=re.compile(rf"(^|\s){re.escape(name)}($|\s+expand)")).click()


def at_rest(page):
    """Streamlit keeps a page's old elements beside the new ones until its script has ended."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator("[data-stale=true]")).to_have_count(0)


def choose(box, option):
    """An open list closes when the page scrolls, which it may still do after its script has ended."""
    at_rest(box.page)
    for tries_left in reversed(range(10)):
        box.click()
        try:
            return box.page.get_by_role("option", name=option, exact=True).click(timeout=4000)
        except PlaywrightTimeout:
            if not tries_left:
                raise
    return None


def diagram(page):
    return page.get_by_test_id("stGraphVizChart")


def node(page, words):
    return diagram(page).locator(".node", has_text=words)


def card(page, words):
    return page.locator("[class*=st-key-finding-]", has_text=words)


def result(page):
    return page.locator(".st-key-run-result")
