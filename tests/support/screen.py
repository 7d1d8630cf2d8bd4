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
    return page.get_by_role("group", name="Plan", exact=True)


def node(page, title):
    return page.get_by_role("group", name=re.compile(rf"^Step: {re.escape(title)}\."))


def agent(page, name):
    return page.get_by_role("group", name=re.compile(rf"^Agent: {re.escape(name)}(\.|$)"))


def saved(page):
    """Waits until the server has confirmed every gesture on the canvas and in the tables, and no node moves."""
    page.wait_for_function(
        "Object.entries(sessionStorage).every(([name, queue]) => !name.startsWith('gestures ') || queue === '[]')"
    )
    at_rest(page)
    page.wait_for_function("[...document.querySelectorAll('.canvas .node')].every(one => !one.getAnimations().length)")


def strip(page, words):
    """A finding on its node or card."""
    return page.locator(".canvas .finding", has_text=words)


def decide(page, words, button):
    """Opens a finding where it sits, and presses a button on its card."""
    page.keyboard.press("Escape")
    strip(page, words).click()
    page.get_by_role("dialog").get_by_role("button", name=button).first.click()


def card(page, words):
    """A finding in the record of reviews."""
    return page.locator("[class*=st-key-finding-]", has_text=words)


def show_history(page, part):
    page.get_by_role("tab", name="History").click()
    page.get_by_role("radio", name=part).click()


def result(page):
    return page.locator(".st-key-run-result")
