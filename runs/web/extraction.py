"""The text in a downloaded body. This runs in a process of its own."""

import pkgutil
import re
import time
from dataclasses import replace
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit

from w3lib.html import remove_tags, replace_entities, replace_tags

from projects.documents import reader_for
from projects.documents.document import Document, document, unreadable
from projects.documents.plain import decoded, plain
from projects.text import shorten

MOST_ENTRIES = 100
_SUMMARY_CHARACTERS = 1_000
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}
_FIRST_TAG = re.compile(r"\s*(?:<[?!](?:--.*?--|[^>]*)>\s*)*+<([\w:]+)", re.DOTALL)


def read(data: bytes, url: str, content_type: str) -> Document:
    """The content decides before the declared type, which servers often get wrong."""
    kind = content_type.partition(";")[0].strip().lower()
    if data.startswith(b"%PDF-"):
        reader = reader_for("file.pdf")
    elif data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        reader = reader_for(urlsplit(url).path + _SUFFIXES.get(kind, ""))
    else:
        reader = None
    if reader:
        found: Document = pkgutil.resolve_name(reader)(data)
        return found
    text, doubt = decoded(data, content_type)
    tag = first[1].lower() if (first := _FIRST_TAG.match(text)) else ""
    if tag in ("rss", "feed", "rdf:rdf"):
        return _feed(text, url, doubt)
    if "html" in kind or (tag == "html" and kind != "text/plain"):
        return _html(text, url, doubt)
    return plain(text, doubt)


def _html(html: str, url: str, doubt: str) -> Document:
    import trafilatura

    # The text is already decoded, and a fragment is not recognised as HTML without its frame.
    html = re.sub(r"^\s*<\?xml[^>]*>", "", html)
    tree = trafilatura.load_html(html if re.search("(?i)<html", html) else f"<html>{html}</html>")
    if tree is None:
        return unreadable("The page is empty.")
    tree.make_links_absolute(url, handle_failures="discard")
    # A date that the page does not declare would be a guess.
    about = trafilatura.extract_metadata(
        tree, url, {"extensive_search": False, "original_date": True}
    )
    links = _links(tree)
    text = trafilatura.extract(
        tree, url, output_format="markdown", include_links=True, include_comments=False
    )
    text, note = text or "", ""
    # On a front page the links are the content, and trafilatura drops them as navigation.
    lost = [(label, href) for href, label in links.items() if f"({href})" not in text]
    if sum(len(label) for label, _ in lost) > len(text) / 3:
        listed = "".join(f"\n- [{label}]({href})" for label, href in lost[:MOST_ENTRIES])
        text = f"{text}\n\nLinks on the page:{listed}".lstrip()
        note = _cut(len(lost), "links")
    if not text:
        return unreadable("The page has no text. It may need JavaScript or a login.")
    dated = f"Published: {about.date}\n\n" if about.date else ""
    return replace(document(dated + text, doubt, note), title=about.title or "")


def _links(tree: Any) -> dict[str, str]:
    """Each address outside the menus, with its longest label."""
    links: dict[str, str] = {}
    for anchor in tree.xpath(
        "//a[@href][not(ancestor::nav or ancestor::footer or ancestor::aside)]"
    ):
        href, label = anchor.get("href"), shorten(" ".join(anchor.itertext()), 200)
        if href.startswith(("http://", "https://")) and len(label) > len(links.get(href, "")):
            links[href] = label
    return links


def _cut(count: int, things: str) -> str:
    if count <= MOST_ENTRIES:
        return ""
    return f"Only the first {MOST_ENTRIES} of {count:,} {things} are given."


def _feed(xml: str, url: str, doubt: str) -> Document:
    import feedparser  # type: ignore[import-untyped]

    # Given a string, feedparser would open it as an address or a file.
    parsed = feedparser.parse(
        BytesIO(xml.encode()),
        response_headers={"content-location": url, "content-type": "application/xml;charset=utf-8"},
    )
    entries = parsed.entries
    found = document(
        "\n\n".join(map(_entry, entries[:MOST_ENTRIES])),
        doubt,
        "" if entries else "The feed has no entries.",
        "The feed is not valid XML, so entries may be missing." if parsed.bozo else "",
        _cut(len(entries), "entries"),
    )
    return replace(found, title=_plain(parsed.feed, "title"))


def _entry(entry: Any) -> str:
    when = entry.get("published_parsed") or entry.get("updated_parsed")
    date = time.strftime("%Y-%m-%d %H:%M UTC", when) if when else entry.get("published")
    lines = [
        f"## {_plain(entry, 'title') or '(no title)'}",
        entry.get("link") and f"Link: {entry.link}",
        date and f"Date: {date}",
        shorten(_plain(entry, "summary"), _SUMMARY_CHARACTERS),
    ]
    return "\n".join(filter(None, lines))


def _plain(item: Any, field: str) -> str:
    text = item.get(field, "")
    if item.get(f"{field}_detail", {}).get("type") != "text/plain":
        inline = ("a", "b", "i", "em", "strong", "span", "code")
        text = replace_entities(replace_tags(remove_tags(text, which_ones=inline), " "))
    return " ".join(text.split())
