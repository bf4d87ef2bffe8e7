"""The examples in the OpenAPI description. A test holds each to its schema."""

from typing import Any

_CHECK = {"command": 'python -c "import app; print(app.add(2, 3))"', "expect": "5"}
_ROLE = {
    "name": "translator",
    "capabilities": ["translate_text"],
    "prompt": "You translate documents, and keep their layout.",
    "tools": ["read_file", "write_file", "deliver"],
}
_RUN = "0b6f1c1e-5a52-4c0b-9f0e-2d1f6f3a7c44"
_WEBHOOK = {"url": "https://example.com/hooks/agency", "events": ["run.ended", "run.waiting"]}

# By the name of the component.
EXAMPLES: dict[str, Any] = {
    "NewProject": {"name": "Sums"},
    "PatchedProjectSettings": {"approve_result": "unverified", "budget": {"usd": 2}},
    "NewRun": {
        "request": "Write add(a, b) in app.py",
        "checks": [_CHECK],
        "unattended": True,
        "metadata": {"ticket": 4711},
    },
    "Words": {"text": "Use British spelling."},
    "NewCheck": _CHECK,
    "NewSchedule": {
        "request": "Sum up the week's changes in NEWS.md",
        "cron": "0 8 * * MON",
        "time_zone": "Europe/Berlin",
    },
    "NewRole": _ROLE,
    "NewMember": {"username": "grace", "level": "editor"},
    "NewInvitation": {"level": "viewer", "note": "For Alan", "days": 7},
    "NewUpstream": {"url": "https://example.com/team/sums.git", "branch": "main"},
    "NewEndpoint": {"base_url": "https://example.com/v1", "model": "small", "key": "KEY"},
    "NewWebhook": _WEBHOOK,
    "Webhook": {"id": 1, **_WEBHOOK, "active": True, "created_at": "2027-01-04T08:00:00Z"},
    "Rule": {
        "id": 1,
        "text": "Use British spelling.",
        "run_id": _RUN,
        "created_at": "2027-01-04T08:00:00Z",
    },
    "Error": {
        "error": {
            "code": "invalid",
            "message": "check: There is no such field. Did you mean checks?",
            "fields": {"check": ["There is no such field. Did you mean checks?"]},
        }
    },
}


def add_examples(result: dict[str, Any], **context: object) -> dict[str, Any]:
    for name, example in EXAMPLES.items():
        result["components"]["schemas"][name]["example"] = example
    return result
