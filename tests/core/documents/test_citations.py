import pytest

from autoagents_studio.core.documents.citations import sources_in, unmatched_citations

ATTACHED = ["report.pdf", "docs/notes.md", "log.txt", "unread.pdf", "Smith, 2020.pdf"]
READ = [
    *("[report.pdf, p. 3]", "[report.pdf, p. 4]", "[docs/notes.md, Budget]", "[docs/notes.md, Costs; risks]"),
    *("[log.txt, lines 1-40]", "[Smith, 2020.pdf, p. 1]", "[plan.md, Goals]", "https://www.site.test/a_(b)/"),
]


@pytest.mark.parametrize(
    "text",
    [
        *("[report.pdf, p. 3]", "[Report.PDF, page 4]", "[report.pdf p.3]", "[report.pdf, pp. 3–4]", "[report.pdf]"),
        *("[notes.md, budget]", '[notes.md, section "Budget"]', "[notes.md, Costs; risks]", "[log.txt, line 7]"),
        *("[report.pdf, p. 3; notes.md, Budget]", "[Smith, 2020.pdf, p. 1]", "[plan.md, Goals]"),
        *("[report.pdf, p. 3, Table 2]", "[attachments/report.pdf, p. 3]", "[Source: report.pdf, p. 3]"),
        *("See [it](http://site.test/a_(b)#top).", "Open http://localhost:8000/ or https://example.com."),
        *("- [ ] a\n- [x] b", "[1], [sic], [1, 2], a[i, j]", "[README.md] [a.csv, b.csv]", "[unread.pdf](unread.pdf)"),
        *("`[x.pdf, p. 9]`", "```\nget('https://api.test/v1') # [x.pdf, p. 9]\n```", "['a.pdf', 'b.pdf']"),
    ],
)
def test_true_citations_and_ordinary_brackets_raise_no_alarm(text):
    assert unmatched_citations(text, READ, ATTACHED) == []


@pytest.mark.parametrize(
    "citation",
    [
        *("[report.pdf, p. 30]", "[report.pdf, pp. 3-5]", "[report.pdf, p. 3, 9]", "[notes.md, Staff]", "[unread.pdf]"),
        *("[invented.pdf, p. 1]", "[invented.pdf]", "[log.txt, line 41]", "[log.txt, p. 3]", "https://site.test/other"),
        "[Smith, 2020.pdf, p. 2]",
    ],
)
def test_a_citation_of_what_was_not_read_is_flagged_once(citation):
    assert unmatched_citations(f"One {citation}. Two {citation}.", READ, ATTACHED) == [citation]


def test_only_the_false_one_of_several_citations_is_flagged():
    assert unmatched_citations("[report.pdf, p. 3; unread.pdf, p. 1]", READ, ATTACHED) == ["[unread.pdf, p. 1]"]


def test_a_cut_text_shows_only_the_pages_that_it_reaches():
    text = "[a.pdf, p. 1]\nOne\n\n[a.pdf, p. 2]\nTwo and much more"
    assert sources_in("a.pdf", text) == ["[a.pdf, p. 1]", "[a.pdf, p. 2]"]
    assert sources_in("a.pdf", text[:32]) == ["[a.pdf, p. 1]"]


def test_headings_lines_and_quoted_addresses_may_be_cited():
    assert sources_in("a.md", "# **Budget** [2024]\nSee https://site.test/b.\n") == [
        "[a.md, Budget 2024]",
        "[a.md, lines 1-2]",
        "https://site.test/b",
    ]


def test_a_file_that_is_cited_as_an_attachment_must_be_one():
    text = "It is 5 [attachments/mean.txt]. See [README.md]."
    assert unmatched_citations(text, ["[a.csv]"], ["a.csv"]) == ["[attachments/mean.txt]"]
