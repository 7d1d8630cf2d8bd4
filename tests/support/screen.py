"""Finding things on a page in Playwright, as a person would name them."""

import re


def press(scope, name):
    """A button's accessible name also holds its icon, before it, and a popover's arrow, after it."""
    scope.get_by_role("button", name=re.compile(rf"(^|\s){re.escape(name)}($|\s+expand)")).click()


def diagram(page):
    return page.get_by_test_id("stGraphVizChart")


def node(page, words):
    return diagram(page).locator(".node", has_text=words)


def card(page, words):
    return page.locator("[class*=st-key-finding-]", has_text=words)


def result(page):
    return page.locator(".st-key-run-result")
