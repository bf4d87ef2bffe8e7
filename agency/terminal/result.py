"""A run as it stands: its result, or what it waits for, and its bill."""

from agency.terminal.naming import command_for, standing
from agency.terminal.screen import Screen
from projects.budget import USD
from projects.text import clip, shorten
from projects.workspace.diff import FileDiff, diff, read_ahead
from projects.workspace.store import Store
from runs.billing.bill import Bill, bill_of
from runs.models import Run
from runs.protocol.proof import VERIFIED
from runs.state.drafts import draft_of

RECORDED = "Recorded sample: model-written replies are played back; the sandbox and gate are real."
_SHOWN_TEXTS = 5
_LISTED_FILES = 50
_DIFF_TONES = {"+": "good", "-": "bad", "@": "detail"}


def show_run(screen: Screen, run: Run) -> None:
    tone = "good" if run.succeeded else "bad" if run.ended else "attention"
    screen.say(f"\nRun {run.number} of {run.project.name}: {standing(run)}", tone)
    if run.endpoint.recorded:
        screen.say(RECORDED, "attention")
    if run.status == Run.Status.WAITING:
        show_wanted(screen, run)
    elif run.succeeded:
        _show_result(screen, run)
    else:
        screen.section("Provisional: not yet reviewed", [run.unreviewed], "attention")
        screen.section("Reason", [run.reason])
        _show_files(screen, run, "Draft, adopted" if run.adopted_by else "Draft, not accepted")
        if run.adopted_by:
            screen.say(f"\nAdopted by {run.adopted_by}, without the gate.", "attention")
    screen.section("Next", next_steps(run))
    _show_bill(screen, run)


def show_wanted(screen: Screen, run: Run) -> None:
    """What a person needs to see in order to answer a waiting run."""
    if run.waiting_for == Run.WaitingFor.RESULT:
        _show_result(screen, run)
    elif run.waiting_for == Run.WaitingFor.PLAN:
        screen.section("Plan", (f"{t.number}. {t.intent}: {t.goal}" for t in run.tasks.all()))
    elif run.waiting_for == Run.WaitingFor.BUDGET:
        spent = bill_of(run.pk).against(run.budget)
        screen.section("Out of budget", [f"It has used {spent} of its {run.budget}."])
        _show_files(screen, run, "Draft so far")
    else:
        screen.section("Question", [run.question])


def show_diff(screen: Screen, run: Run) -> None:
    for file in _changes(run):
        screen.say(f"\n=== {file.path} ({file.status})", "title")
        for line in file.lines or [file.note]:
            screen.say(line, _DIFF_TONES.get(line[0], ""))


def next_steps(run: Run) -> list[str]:
    if run.succeeded or run.adopted_by:
        return []
    if run.ended:
        again = f"agency run {run.project.slug} --continue {run.number}"
        return [again, *([command_for("adopt", run)] if _changes(run) else [])]
    if run.status != Run.Status.WAITING:
        return [command_for("watch", run), command_for("cancel", run)]
    if run.waiting_for == Run.WaitingFor.ANSWER:
        return [f"{command_for('say', run)} ANSWER", command_for("cancel", run)]
    if run.waiting_for == Run.WaitingFor.BUDGET:
        return [f"{command_for('budget', run)} --set AMOUNT", command_for("cancel", run)]
    send_back = f"{command_for('say', run)} WHAT_TO_CHANGE"
    read = (
        [f"{command_for('show', run)} --diff"] if run.waiting_for == Run.WaitingFor.RESULT else []
    )
    return [*read, command_for("approve", run), send_back, command_for("cancel", run)]


def _show_result(screen: Screen, run: Run) -> None:
    proof = run.proven
    screen.section("Retired tests and checks", proof.retired, "attention")
    recounted = (f"{check.command} now expects: {check.expect}" for check in proof.recounted)
    screen.section("Checks that count tests anew", recounted, "attention")
    screen.section("Reply", [run.reply])
    store = Store(run.project_id)
    for path in [] if proof.functions else proof.texts[:_SHOWN_TEXTS]:
        text = (store.read(draft_of(run, store), path) or b"").decode("utf-8-sig", "replace")
        screen.section(path, [clip(text.strip(), 6000)])
    if run.assurance:
        meaning = VERIFIED if run.assurance == "verified" else "A reviewer accepted the work."
        passed = (f"Passed: {shorten(check.command, 200)}" for check in proof.checks)
        screen.section(f"Assurance: {run.assurance}", [meaning, *passed])
    screen.section("Not proven", proof.not_proven, "attention")
    screen.section("Failed before this run, and still fails", proof.excused, "attention")
    screen.section("Flaky", proof.flaky, "attention")
    screen.section("Facts", (f"[{n}] {fact}" for n, fact in enumerate(proof.facts, 1)))
    screen.section("Links that no role saw", proof.unseen_links, "attention")
    screen.section("Attachments", map(str, proof.attachments))
    screen.section("Left to do", (todo.sentence for todo in proof.todos), "attention")
    _show_files(screen, run, "Changed files")


def _show_files(screen: Screen, run: Run, title: str) -> None:
    if files := _changes(run):
        read_ahead(files[0].store, files[:_LISTED_FILES])
    lines = [f"{f.status:<8}{f.path}  +{f.added} -{f.removed}" for f in files[:_LISTED_FILES]]
    if more := len(files) - len(lines):
        lines.append(f"and {more:,} more")
    screen.section(title, lines)


def _changes(run: Run) -> list[FileDiff]:
    store = Store(run.project_id)
    return diff(store, run.base, draft_of(run, store))


def _show_bill(screen: Screen, run: Run) -> None:
    bill = bill_of(run.pk)
    if bill.calls:
        show_bills(screen, "Bill", [*bill.by_role.items(), ("total", bill)])
        screen.say(f"Budget: {bill.share_of(run.budget):.0%} of {run.budget}")
    if bill.unpriced_tokens and run.budget.unit == USD:
        screen.say(f"It counts tokens of unknown price at ${bill.ASSUMED_PRICE} a million.")


def show_bills(screen: Screen, title: str, rows: list[tuple[str, Bill]]) -> None:
    if any(bill.estimated for _, bill in rows):
        title += " (estimated)"
    screen.say()
    screen.table(
        [title, "Calls", "Failed", "Tokens in", "Cached", "Tokens out", "Seconds", "Cost"],
        (
            [
                *(f"  {name}", bill.calls, bill.failed_calls, bill.input_tokens),
                *(bill.cached_tokens, bill.output_tokens, round(bill.seconds), bill.money),
            ]
            for name, bill in rows
        ),
    )
