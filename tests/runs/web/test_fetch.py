import asyncio
import gzip

import pytest

from projects.documents.export import markdown_to_docx
from projects.errors import Refusal
from runs.web import transfer
from runs.web.extraction import read
from runs.web.fetching import fetch
from tests.support.web import ARTICLES, REPORT, SCAN, LocalWeb, article, pdf

BASE = "http://news.test/a/b"  # Only parsed against.


def get(web, path, **options):
    return asyncio.run(fetch(web.url(path), web.allowed, **options))


def test_a_redirect_leads_to_the_main_text_with_its_links(web):
    title, date, sentence = ARTICLES["/articles/harbour"]
    page = get(web, "/moved")
    assert (page.url, page.title, page.note) == (web.url("/articles/harbour"), title, "")
    assert sentence in page.text and date in page.text
    assert f"[the annual report]({web.url('/report.pdf')})" in page.text
    assert "Subscribe" not in page.text and "Cookie" not in page.text


@pytest.mark.parametrize("path", ["/", "/feed.xml"])
def test_a_front_page_and_a_feed_give_each_articles_link(web, path):
    page = get(web, path)
    assert page.title == "Town News"
    assert all(web.url(article) in page.text for article in ARTICLES)


def test_a_pdf_is_read_whatever_its_declared_type(web):
    web.serve("/download", pdf(REPORT, SCAN), "text/html")
    page = get(web, "/download")
    assert REPORT in page.text and page.note == "Page 2 is a scan or a picture with no text."


def test_a_failure_gives_the_real_error(web, deaf_host):
    web.redirect("/loop", "/loop")
    web.redirect("/gone", "/dead")
    web.redirect("/ftp", f"ftp://{web.host}/")
    web.serve("/busy", status=503)
    web.serve("/short", "abc", headers={"Content-Length": 10})
    web.serve("/garbled", "abc", headers={"Content-Encoding": "gzip"})
    web.serve("/photo", b"\x89PNG\r\n\x1a\n\0\0", "image/png")
    for path, cause in {
        "/dead": "HTTP 404 Not Found",
        "/gone": "HTTP 404 Not Found at .*/dead",
        "/busy": "HTTP 503",
        "/loop": "more than 5 times",
        "/ftp": "redirects to ftp.*http://",
        "/short": "complete message body",
        "/garbled": "decompressing",
        "/photo": "image/png",
    }.items():
        with pytest.raises(Refusal, match=cause):
            get(web, path)
    with pytest.raises(Refusal, match=r"(?i)connect"):
        asyncio.run(fetch(f"http://{deaf_host}/", [deaf_host]))


def test_a_page_that_trickles_is_given_up(web):
    with pytest.raises(Refusal, match=r"timed out after 0\.2 seconds"):
        get(web, "/slow", seconds=0.2)


def test_the_size_limit_counts_decompressed_bytes(web):
    packed = gzip.compress(bytes(transfer.MOST_BYTES + 1), 1)
    web.serve("/big", packed, headers={"Content-Encoding": "gzip"})
    with pytest.raises(Refusal, match="larger than 20 MB"):
        get(web, "/big")


def test_the_rule_holds_for_the_address_and_each_redirect(web):
    with LocalWeb() as unlisted:
        for url in (unlisted.url("/"), web.redirect("/out", unlisted.url("/"))):
            with pytest.raises(Refusal, match=f"{unlisted.host} is not a public address"):
                asyncio.run(fetch(url, web.allowed))
        assert unlisted.requests == []


@pytest.mark.parametrize(
    ("sentence", "codec", "header", "markup"),
    [
        ("港口于周一重新开放，朱镕基出席。", "gbk", "; charset=gb2312", ""),
        ("Порт открылся в понедельник.", "cp1251", "", '<meta charset="windows-1251">'),
        ("The café’s bill was 5 €.", "cp1252", "; charset=ISO-8859-1", '<meta charset="utf-8">'),
        ("Die Fähre fährt.", "utf-16", "", ""),
        ("Die Fähre fährt.", "utf-8", "; charset=nonsense", ""),
    ],
)
def test_the_declared_charset_is_honoured(sentence, codec, header, markup):
    html = article("News", "2026-01-01", sentence).replace("<head>", f"<head>{markup}")
    found = read(html.encode(codec), BASE, f"text/html{header}")
    assert sentence in found.text and not found.note


def test_an_undeclared_legacy_charset_is_named_as_trouble():
    assert "a guess" in read("Fähre".encode("cp1252"), BASE, "text/plain").note


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("application/json", '{"a": "<b>é</b>"}'),
        ("text/csv", "a;b\n007;1,5"),
        ("text/plain", "<p>"),
    ],
)
def test_data_is_passed_on_as_it_is(kind, text):
    assert read(text.encode(), BASE, kind).text == text


def test_a_linked_word_file_is_read():
    assert read(markdown_to_docx("# Plan"), f"{BASE}.docx?v=1", "").text == "# Plan"


def test_a_page_that_needs_scripts_says_so():
    found = read(b"<html><body><div id=app></div><script>go()</script></body></html>", BASE, "")
    assert not found.readable and "JavaScript" in found.note


def test_an_atom_feed_gives_absolute_links_and_dates():
    entry = """<entry><title>Fähre: a &lt; b</title><link href="/one"/>
    <updated>2026-03-02T10:00:00+02:00</updated>
    <summary type="html">&lt;p&gt;Fish &amp;amp; &lt;b&gt;chips&lt;/b&gt;.&lt;/p&gt;</summary>
    </entry>"""
    feed = f"""<?xml version="1.0" encoding="ISO-8859-1"?><!-- <b> -->
    <feed xmlns="http://www.w3.org/2005/Atom">{entry * 101}</feed>"""
    found = read(feed.encode("latin-1"), BASE, "text/xml")
    assert found.text.split("\n\n") == 100 * [
        "## Fähre: a < b\nLink: http://news.test/one\nDate: 2026-03-02 08:00 UTC\nFish & chips."
    ]
    assert found.note == "Only the first 100 of 101 entries are given."
