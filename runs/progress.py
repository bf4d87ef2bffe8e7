"""Each event as one sentence, for the terminal and, in the reader's language, for pages."""

from dataclasses import dataclass
from typing import Any, Literal

from django.utils.translation import gettext as _

from projects.models import TrailEvent
from projects.pages.common.translation import translated
from projects.text import shorten
from runs.models import Evidence

Tone = Literal["step", "detail", "good", "bad", "attention"]

_PLAIN: dict[str, tuple[Tone, str]] = {
    "project.created": ("step", "created the project"),
    "project.changed": ("step", "changed the project's settings"),
    "project.archived": ("attention", "archived the project"),
    "project.unarchived": ("step", "brought the project back from the archive"),
    "member.added": ("step", "added {user} as {level}"),
    "member.changed": ("step", "changed the level of {user} to {level}"),
    "member.removed": ("attention", "removed the member {user}"),
    "member.left": ("step", "left the project"),
    "administrators.added": ("attention", "deactivated {user}, so administrators own the project"),
    "administrators.removed": ("step", "ended the administrators' ownership of the project"),
    "link.issued": ("step", "made link {link}, {what}"),
    "link.revoked": ("step", "revoked link {link}, {what}"),
    "revision.created": ("detail", "committed {commit:.8}: {subject}"),
    "files.imported": ("step", "brought in files ({way}), up to {commit:.8}"),
    "web.closed": ("attention", "brought in code, so web access is off until an owner turns it on"),
    "upstream.set": ("step", "set the upstream to {branch} at {url}"),
    "upstream.removed": ("step", "removed the upstream"),
    "upstream.reset": ("attention", "reset the project to the upstream's {commit:.8}"),
    "upstream.missed": ("attention", "could not fetch the upstream. {warning}"),
    "push.pushed": ("good", "pushed the result to the upstream's branch {branch}"),
    "push.failed": ("bad", "could not push the result to the upstream. {error}"),
    "push.needs_consent": ("attention", "waits for an owner's consent to push attachments"),
    "push.consented": ("attention", "let the push carry attachments to {url}"),
    "push.retried": ("step", "asked for the push to be tried again"),
    "check.saved": ("detail", "keeps the standing check {command}"),
    "check.removed": ("attention", "removed the standing check {command}"),
    "check.proposed": ("step", "found the test command {command}, and is trying it"),
    "check.tried": ("detail", "tried {command}: {status}"),
    "check.declined": ("detail", "declined {command} as a standing check"),
    "variable.set": ("step", "set the variable {name}"),
    "variable.removed": ("step", "removed the variable {name}"),
    "setup.changed": ("step", "changed the setup command"),
    "setup.failed": ("bad", "could not run a command, as the project's setup failed: {output}"),
    "dependencies.installed": ("detail", "installed {count} {language} package(s)"),
    "dependencies.failed": ("bad", "could not install the project's packages. {reason}"),
    "dependencies.left_out": ("attention", "installs only by name, and left out: {lines}"),
    "rule.saved": ("detail", "keeps the rule: {text}"),
    "rule.removed": ("detail", "removed the rule: {text}"),
    "memory.changed": ("detail", "edited a memory of the {role}"),
    "memory.removed": ("detail", "removed a memory of the {role}"),
    "schedule.added": ("step", "scheduled ({cron}): {request}"),
    "schedule.removed": ("step", "removed the schedule for: {request}"),
    "schedule.skipped": ("attention", "skipped a scheduled request. {reason}"),
    "webhook.added": ("step", "added a webhook at {host}"),
    "webhook.changed": ("step", "changed the webhook at {host}"),
    "webhook.removed": ("step", "removed the webhook at {host}"),
    "webhook.resent": ("detail", "had a message sent again to the webhook at {host}"),
    "webhook.failed": ("bad", "gave up on a message to the webhook at {host}"),
    "webhook.gone": ("attention", "turned off the webhook at {host}, which says that it is gone"),
    "run.requested": ("step", "asked: {request}"),
    "role.saved": ("step", "saved the role {name}"),
    "role.removed": ("step", "removed the role {name}"),
    "run.provisional": ("detail", "has a draft, which is now to be reviewed"),
    "run.started": ("detail", "started the run"),
    "run.planned": ("detail", "accepted a plan of {tasks} tasks"),
    "run.message": ("attention", "said: {text}"),
    "run.approved": ("good", "approved the {what}"),
    "run.budgeted": ("attention", "set the run's budget to {budget}"),
    "run.resumed": ("attention", "lost the run's worker, and handed the run to another"),
    "run.adopted": ("attention", "adopted the draft as {commit:.8}, without the gate"),
    "task.started": ("step", "started task {task}: {goal}"),
    "task.accepted": ("good", "accepted task {task}"),
    "envelope.sent": ("detail", "sent {intent} to the {role}"),
    "envelope.lightened": ("attention", "gave the {role} the lighter {endpoint}, to save budget"),
    "gate.tried": ("detail", ""),
    "model.tested": ("detail", "tried its model. {error}"),
    "model.failed": ("attention", "got no reply from the model. {error}"),
    # The site's own trail.
    "user.signed_in": ("detail", "signed in from {address}"),
    "user.signed_out": ("detail", "signed out"),
    "user.refused": ("attention", "failed to sign in as {user}, from {address}"),
    "user.set_up": ("step", "became the first administrator"),
    "user.signed_up": ("step", "made an account, invited by {by}"),
    "user.promoted": ("attention", "made {user} an administrator"),
    "user.demoted": ("attention", "made {user} an ordinary user"),
    "user.deactivated": ("attention", "deactivated {user}"),
    "user.reactivated": ("step", "reactivated {user}"),
    "language.chosen": ("detail", "chose the language {language}"),
    "password.changed": ("step", "changed their password"),
    "password.reset": ("attention", "set a new password, with a link from {by}"),
    "token.revoked": ("step", "revoked the token {name}"),
    "token.issued": ("step", "issued the token {name} for {user}"),
    "project.deleted": ("attention", "deleted the project {name}, with its {events} events"),
    "endpoint.added": ("step", "added the endpoint {name}"),
    "endpoint.changed": ("step", "changed the endpoint {name}"),
    "endpoint.tested": ("detail", "tested the endpoint {name}"),
    "endpoint.deleted": ("step", "deleted the endpoint {name}"),
    "search.changed": ("step", "changed the search service"),
    "hosts.changed": ("step", "changed the private hosts that may be reached"),
}
_TOLD = {
    "message": "heard the person's message",
    "no_call": "was reminded to call a tool",
    "cut_off": "was cut off, and asked again",
    "help": "got the help that it asked for",
    "loop": "was warned that it is repeating itself",
    "wrap_up": "was told to wrap up",
    "masked": "had old results left out, to fit the model's window",
}
_CLOSED = {
    "plan": "planned: {said}",
    "reply": "replied: {said}",
    "deliver": "delivered: {said}",
    "verdict": "judged: {said}",
}
# The parts of an event that the product wrote. What people and models wrote is never translated.
_OWN_WORDS = ("level", "what", "way", "status", "budget", "address", "warning", "error", "reason")


@dataclass(frozen=True)
class Line:
    tone: Tone
    text: str  # It follows the event's actor: "coder" "delivered: …".


def describe(event: TrailEvent) -> Line | None:
    """None for an event that the next one makes clear."""
    tone, text = _words(event.kind, event.data)
    return Line(tone, shorten(text, 500)) if text else None


def _words(kind: str, data: dict[str, Any]) -> tuple[Tone, str]:
    match kind:
        case "model.replied":
            return "detail", data["text"] and _("wrote: {text}").format(**data)
        case "tool.used":
            outcome = data["outcome"] and f" → {data['outcome']}"
            return "detail" if data["ok"] else "attention", data["call"] + outcome
        case "role.told":
            return "detail", _(_TOLD[data["cause"]])
        case "envelope.closed":
            said = data["handoff"].removeprefix("Conclusions: ")
            closed = _CLOSED.get(data["closed_with"])
            if not closed or data["closed_with"] == "verdict":  # These open with our own words.
                said = translated(said)
            if closed:
                return "step", _(closed).format(said=said)
            return "bad", _("stopped: {said}").format(said=said)
        case "task.returned" if data["rework"]:
            return "bad", _("returned task {task} (rework {rework}): {findings}").format(**data)
        case "task.returned":
            return "bad", _("returned task {task}: {findings}").format(**data)
        case "gate.checked":
            what, more = data["command"], data["checks"] - 1
            if more > 0:
                what = _("{command} and {more} more").format(command=what, more=more)
            why = translated(Evidence.Purpose(data["purpose"]).label).lower()
            if failed := data["failed"]:
                words = _("ran {what} ({why}): {failed} failed")
                return "bad", words.format(what=what, why=why, failed=failed)
            return "good", _("ran {what} ({why}): passed").format(what=what, why=why)
        case "gate.controlled":
            tried = _("broke the changed code on purpose, in {functions} place(s)").format(**data)
            if gaps := data["gaps"]:
                words = _("{tried}: {gaps} gap(s) in the checks")
                return "attention", words.format(tried=tried, gaps=gaps)
            return "good", _("{tried}: the checks left no gap").format(tried=tried)
        case "run.waiting" if data["waiting_for"] == "budget":
            return "attention", _("waits for a person: the budget is used up")
        case "run.waiting" if data["question"]:
            return "attention", _("waits for a person: {question}").format(**data)
        case "run.waiting":
            words = _("waits for a person: approval of the {what}")
            return "attention", words.format(what=translated(data["waiting_for"]))
        case "run.ended":
            status, detail = data["status"], translated(data["assurance"]) or data["reason_code"]
            text = _("ended the run: {status} {detail}")
            good = status in ("delivered", "answered")
            return "good" if good else "bad", text.format(status=translated(status), detail=detail)
    tone, template = _PLAIN[kind]
    own = {name: translated(data[name]) for name in _OWN_WORDS if name in data}
    return tone, _(template).format(**data | own)
