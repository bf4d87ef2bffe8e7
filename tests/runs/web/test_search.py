import asyncio
import json

import pytest

from projects.errors import Refusal
from runs.web.searching import Hit, search
from tests.support.web import ARTICLES, LocalWeb


def ask(provider, url, key="secret", query="tram", **options):
    return asyncio.run(search(provider, url, key, query, **options))


def test_searxng_is_asked_for_json(web):
    title, date, sentence = ARTICLES["/articles/tram"]
    hits = ask("searxng", web.url("/search/"), "", "tram&x=港 tram")
    assert hits == [Hit(title, web.url("/articles/tram"), sentence, date)]
    assert web.requests[0].path == "/search?q=tram%26x%3D%E6%B8%AF+tram&format=json"
    assert "Authorization" not in web.requests[0].headers


def test_tavily_gets_the_key_in_a_header(web):
    assert [hit.url for hit in ask("tavily", web.url())] == [web.url("/articles/tram")]
    [request] = web.requests
    assert (request.method, request.headers["Authorization"]) == ("POST", "Bearer secret")
    assert json.loads(request.body) == {"query": "tram", "max_results": 10}


def test_the_key_follows_no_redirect(web):
    with LocalWeb() as other:
        web.redirect("/search", other.url("/search"))
        with pytest.raises(Refusal, match=r"HTTP 302.*address"):
            ask("tavily", web.url())
        assert other.requests == []


@pytest.mark.parametrize(
    ("provider", "status", "body", "remedy"),
    [
        ("searxng", 403, "", "search.formats"),
        ("searxng", 200, "<html>", "check the search service's address"),
        ("searxng", 200, '{"results": [1]}', "not SearXNG's list"),
        ("searxng", 200, '{"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}', "CAPTCHA"),
        ("tavily", 401, "secret is wrong", "check the search key"),
        ("tavily", 432, "", "limit"),
        ("tavily", 500, "", "Try later"),
    ],
)
def test_an_error_says_how_to_mend_it(web, provider, status, body, remedy):
    web.serve("/search", body, status=status)
    with pytest.raises(Refusal, match=remedy) as refused:
        ask(provider, web.url())
    assert "secret" not in str(refused.value)


def test_bad_settings_are_named(web, deaf_host):
    for cause, arguments in {
        "searxng, tavily": ("other", web.url()),
        "key is missing": ("tavily", web.url(), ""),
        "not valid": ("tavily", web.url(), "a\nb"),
        "query is empty": ("searxng", web.url(), "", " "),
        "must start with http": ("searxng", web.host),
        "cannot be reached": ("searxng", f"http://{deaf_host}"),
    }.items():
        with pytest.raises(Refusal, match=cause):
            ask(*arguments)
    with pytest.raises(Refusal, match="timed out"):
        ask("searxng", web.url("/slow"), seconds=0.1)


def test_only_web_addresses_are_hits_and_missing_fields_are_empty(web):
    results = [{"url": "javascript:void(0)"}, {}, {"url": web.url(), "content": None}]
    web.serve("/search", json.dumps({"results": results}))
    assert ask("searxng", web.url()) == [Hit(web.url(), web.url(), "", "")]
