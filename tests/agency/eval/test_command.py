"""`agency eval` from its estimate to its report, through a kill and a refused key."""

import json
import re

import pytest
import yaml

from tests.support.model import KEY, Held, Raw, Says
from tests.support.replies import (
    ADD,
    BROKEN_ADD,
    CHECK_ADD,
    calls,
    delivers,
    passes,
    plans,
)
from tests.support.site import agency, environment
from tests.support.terminal import Terminal, succeeds

HIDDEN = "40 + 2"
CASES = {
    "adding": {
        "kind": "code",
        "requests": ["Write add in app.py.", "Describe it in notes.txt."],
        "checks": {"sum": f"from app import add; same(add(40, 2), {HIDDEN}); read('notes.txt')"},
    },
    "otters": {
        "kind": "news",
        "requests": ["Put the count at {{site}}/page.txt in count.md."],
        "files": {"count.md": "Unknown."},
        "pages": {"page.txt": "There are 57 otters."},
        "checks": {"count": "says('count.md', '57')"},
    },
}


def fetches(request):
    return calls("fetch_webpage", url=re.search(r"http://\S+", request.section("Request"))[0])


def test_both_arms_are_scored_and_nothing_is_paid_twice(site, model, tmp_path):
    from projects.access import TERMINAL
    from projects.models import Project, Site
    from runs.operations.endpoints import add_endpoint, delete_endpoint

    for name, case in CASES.items():
        (tmp_path / f"{name}.yaml").write_text(yaml.dump({**case, "reference": {}, "wrong": {}}))
    fields = {"name": "tried", "base_url": model.url, "model": "scripted", "key": KEY}
    endpoint = add_endpoint(TERMINAL, {**fields, "input_price": 2, "output_price": 2})
    before = Project.objects.count(), Site.objects.get().allowed_hosts
    env = environment(site.env["AGENCY_HOME"])
    command = ["eval", "--suite", tmp_path, "--endpoint", "tried", "--jobs", "1"]
    try:
        held = Held(passes(CHECK_ADD))
        model.script(scheduler=[plans()], coder=[delivers({"app.py": ADD})], tester=[held])
        with Terminal(env, *command) as terminal:
            terminal.expect("Estimate: about 205,000 tokens, or $0.41.")
            terminal.expect("Go ahead?")
            assert not model.headers
            terminal.type("y\n")
            held.wait()
        held.release()

        searches = calls("run", command="grep -rsF '40 +' /workspace /tmp; ls -A")
        model.script(
            scheduler=[plans(), Raw('{"error": {"code": "context_length_exceeded"}}', 400)],
            coder=[delivers({"notes.txt": "It adds."})],
            tester=[passes(CHECK_ADD), passes()],
            generalist=[
                *(Says("Done!"), calls("write_file"), delivers({"app.py": BROKEN_ADD})),
                *(searches, delivers({"notes.txt": "It adds."})),
                *(fetches, Raw('{"error": {"message": "Revoked."}}', 401)),
            ],
        )
        refused = agency(env, *command, "--yes")
        assert refused.returncode == 1 and "Not scored: 1 of 4" in refused.stdout, refused.stderr
        assert "The key was refused" in refused.stdout and "news" not in refused.stdout
        assert re.search(r"total +single +0/1 +1 +2 ", refused.stdout)

        model.script(generalist=[lambda request: delivers({"count.md": request.last})])
        report = json.loads(succeeds(agency(env, *command, "--yes", "--json")).stdout)
    finally:
        delete_endpoint(TERMINAL, endpoint.pk)

    assert [
        (t["case"], t["arm"], t["outcome"], t["why"][:17], t["calls"]) for t in report["trials"]
    ] == [
        ("adding", "team", "success", "", 6),
        ("adding", "single", "false_done", "sum: 38 is not 42", 5),
        ("otters", "team", "failed", "model_error: The ", 0),
        ("otters", "single", "success", "", 2),
    ]
    single, sizes = report["totals"]["single"], model.asked("generalist")
    sizes = [len(json.dumps(request.body)) // 4 for request in sizes]
    assert (single["success"], single["false_done"], single["format_errors"]) == (1, 1, 2)
    assert single["input_tokens"] == sum(sizes[:-1]) and single["largest_prompt"] == max(sizes)
    assert single["usd"] == pytest.approx(single["tokens"] * 2e-6) and single["seconds"] > 0
    assert "fit the window" in report["trials"][2]["why"]
    assert report["complete"] and len(report["kinds"]) == 4
    assert not any(HIDDEN in request.text for request in model.requests)
    assert (Project.objects.count(), Site.objects.get().allowed_hosts) == before
