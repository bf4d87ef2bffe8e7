"""Sources, attachments and what comes of them, through the pages, the API and the terminal."""

import json
import re
from html import unescape
from io import BytesIO

import docx
import openpyxl

from tests.runs.engine.test_research import HARBOUR, RESEARCH_THEN_WRITE, fact, fetch
from tests.support.browser import Visitor
from tests.support.model import Held
from tests.support.replies import calls, delivers, passes
from tests.support.site import Site, agency, environment, ok
from tests.support.web import SCAN, pdf


def test_a_digest_is_provisional_and_then_final_with_footnotes(site, api, project, model, web):
    moved, review = web.url("/moved"), Held(passes())
    model.script(
        scheduler=[RESEARCH_THEN_WRITE],
        researcher=[
            calls("search_web", query="news")
            + fetch(moved)
            + calls("run", command="echo R$((6*7))"),
            delivers({}, facts=[fact(moved)]),
        ],
        writer=[
            calls("run", command="echo W$((6*7))"),
            delivers({"digest.md": f"# Ships\n\n{web.url('/made-up')}\n"}, "A first digest."),
        ],
        reviewer=[calls("run", command="echo V$((6*7))"), passes(), review],
    )
    run, owner = project.start("The news."), Visitor(site, api.username)
    page = f"/runs/{run['id']}/"
    review.wait()
    assert ok(api.get(f"runs/{run['id']}/")).json()["provisional"] == "A first digest."
    for address in (page, f"/projects/{project.slug}/"):
        assert "not yet reviewed" in owner.read(address)
    word = ok(api.get(f"runs/{run['id']}/files/digest.md?as=docx")).content
    assert docx.Document(BytesIO(word)).paragraphs[0].text == "Ships"
    review.release()

    run, html = project.wait(run), owner.get(page).text
    assert run["provisional"] is None and "not yet reviewed" not in html
    assert "<h1>Ships</h1>" in html and "Links that no role saw" in html
    footnote = unescape(re.search(r'href="([^"]*/sources/[^"#]*)', html)[1])
    assert f'<mark id="passage">{HARBOUR[:-1]}' in owner.get(footnote).text
    [cited], [source] = run["proof"]["facts"], project.list("sources")
    text = ok(api.get(f"{project.path}sources/{source['id']}/")).json()["text"]
    assert text[cited["start"] :].startswith(cited["quote"])

    outputs = {"R42": "researcher", "The council discussed": "researcher", "18,000": "researcher"}
    for output, role in (outputs | {"W42": "writer", "V42": "reviewer"}).items():
        assert {request.role for request in model.requests if output in request.text} == {role}


def test_attachments_and_a_schema_arrive_with_a_request(site, api, project, model):
    model.script(
        researcher=[
            delivers({"out.json": "[]", "out.csv": "a\n=1+1\n"}),
            delivers({"b.json": "[]"}),
        ],
        reviewer=[passes()] * 2,
    )
    fields = {"request": "Extract.", "intent": "extract_facts", "schema": {"type": "array"}}
    files = [("attachments", ("scan.pdf", pdf(SCAN))), ("attachments", ("b.txt", b"b " * 2**20))]
    runs, owner = f"{project.path}runs/", Visitor(site, api.username)
    run = project.wait(ok(api.post(runs, data={"run": json.dumps(fields)}, files=files)).json())
    assert run["attachments"] == ["inputs/scan.pdf", "inputs/b.txt"]
    assert "unreadable" in owner.read(f"/runs/{run['id']}/")
    sheet = owner.get(f"/projects/{project.slug}/files/out.csv?raw&as=xlsx").content
    assert openpyxl.load_workbook(BytesIO(sheet)).active["A2"].data_type == "s"
    assert api.get(f"{project.path}files/out.json?as=xlsx").status_code == 400
    assert "no file inputs/c" in api.post(runs, json=fields | {"attachments": ["c"]}).text
    assert "field `run`" in api.post(runs, data={"request": "Hi"}, files=files[:1]).text

    box = f"/projects/{project.slug}/"
    assert "schema is not JSON" in owner.post(box, "request", text="Hi", schema="{").text
    form = {
        "csrfmiddlewaretoken": "t" * 32,
        "do": "request",
        "text": "Hi",
        "intent": "extract_facts",
    }
    sent = owner._send("POST", box, data=form, files=files[1:])
    again = project.wait({"id": sent.headers["Location"].split("/")[2]})
    assert (again["status"], again["attachments"]) == ("delivered", ["inputs/b.txt"])
    for address in (box, "/sign-in/", f"/api/v1/{runs}"):
        assert Visitor(site)._send("POST", address, files=files).status_code == 413
    assert Visitor(site)._send("POST", box, content=iter([b"b" * 2**21])).status_code == 413


def test_the_terminal_gets_past_a_dead_link_a_slow_page_and_a_redirect(
    tmp_path, model, web, empty_site
):
    """In a site of its own, since every worker of a site shares the time limit."""
    home = empty_site(tmp_path / "home")
    env = environment(home, AGENCY_FETCH_SECONDS="5", **model.environment)
    (notes := tmp_path / "notes.txt").write_text("Mind the harbour.")
    (schema := tmp_path / "schema.json").write_text('{"type": "array"}')
    moved = web.url("/moved")
    model.script(
        researcher=[
            fetch(web.url("/dead")) + fetch(web.url("/slow")) + fetch(moved),
            delivers({"news.json": "[]", "news.md": "Ships are back."}, facts=[fact(moved)]),
        ],
        reviewer=[passes()],
    )
    with Site(env) as own, own.client(own.command("token", "ada", "--admin").stdout.strip()) as api:
        ok(api.patch("site/web/", json={"allowed_hosts": web.allowed}))
        options = ["--attach", notes, "--schema", schema, "--intent", "search_sources"]
        done = agency(env, "run", "news", "The news.", *options)
    assert done.returncode == 0, done.stdout + done.stderr
    dead, slow, page = model.asked("researcher")[1].results
    assert "404" in dead and "timed out after 5 seconds" in slow and HARBOUR in page
    for shown in ("Ships are back.", "[1] The harbour is open.", "inputs/notes.txt: not read"):
        assert shown in done.stdout
