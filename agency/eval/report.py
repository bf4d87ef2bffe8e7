"""An evaluation's figures, as data and as a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agency.eval.scores import Score
from agency.eval.trials import ARMS, Trial
from agency.terminal.screen import Screen
from runs.billing.bill import Bill

OUTCOMES = {"success": "success", "false_done": 'false "done"', "failed": "failed"}
_HEADS = (
    *("Kind", "Arm", "Success", 'False\n"done"', "Format\nerrors"),
    *("Tokens", "Largest\nprompt", "Seconds", "Cost"),
)


@dataclass
class Report:
    trials: Sequence[Trial]
    scores: Mapping[str, Score]
    unscored: Mapping[str, str]

    def as_json(self) -> dict[str, Any]:
        groups = [(kind, arm, _figures(scores)) for kind, arm, scores in self._groups()]
        return {
            "complete": not self.unscored,
            "totals": {arm: figures for kind, arm, figures in groups if not kind},
            "kinds": [{"kind": k, "arm": arm, **figures} for k, arm, figures in groups if k],
            "trials": [self._about(trial) for trial in self.trials],
        }

    def show(self, screen: Screen) -> None:
        rows = []
        for kind, arm, scores in self._groups():
            found = _figures(scores)
            rows.append(
                [
                    *(kind or "total", arm, f"{found['success']}/{found['cases']}"),
                    *(found[n] for n in ("false_done", "format_errors", "tokens")),
                    *(found["largest_prompt"], round(found["seconds"]), _bill(scores).money),
                ]
            )
        screen.say()
        if rows:
            screen.table(_HEADS, rows)
        if _bill(list(self.scores.values())).estimated:
            screen.say("The server did not always report usage, so some tokens are estimated.")
        if self.unscored:
            screen.say(
                f"Not scored: {len(self.unscored)} of {len(self.trials)} trials. Only cases that "
                "both arms finished are counted. Mend the cause, and run the same command again.",
                "attention",
            )
            screen.section("Causes", dict.fromkeys(self.unscored.values()), "attention")

    def _groups(self) -> Iterator[tuple[str, str, list[Score]]]:
        """Each kind and then all, for each arm. The arms are compared on the same cases."""
        unpaired = {trial.name for trial in self.trials if trial.slug not in self.scores}
        scores = [self.scores[trial.slug] for trial in self.trials if trial.name not in unpaired]
        for kind in (*dict.fromkeys(score.trial.case.kind for score in scores), ""):
            for arm in ARMS if scores else ():
                of_arm = (score for score in scores if score.trial.arm == arm)
                yield kind, arm, [s for s in of_arm if kind in ("", s.trial.case.kind)]

    def _about(self, trial: Trial) -> dict[str, Any]:
        about = {"case": trial.name, "kind": trial.case.kind, "arm": trial.arm}
        about["project"] = trial.slug
        if score := self.scores.get(trial.slug):
            return {**about, "outcome": score.outcome, "why": score.why, **_used([score])}
        return {**about, "outcome": "unscored", "why": self.unscored[trial.slug]}


def _figures(scores: Sequence[Score]) -> dict[str, Any]:
    outcomes = {name: sum(score.outcome == name for score in scores) for name in OUTCOMES}
    return {"cases": len(scores), **outcomes, **_used(scores)}


def _used(scores: Sequence[Score]) -> dict[str, Any]:
    bill = _bill(scores)
    counts = ("calls", "tokens", "input_tokens", "cached_tokens", "output_tokens", "estimated")
    return {
        "format_errors": sum(score.format_errors for score in scores),
        **{name: getattr(bill, name) for name in counts},
        "largest_prompt": max(score.largest_prompt for score in scores),
        "seconds": round(sum(score.seconds for score in scores), 1),
        "usd": None if bill.usd is None else float(bill.usd),
    }


def _bill(scores: Sequence[Score]) -> Bill:
    total = Bill()
    for score in scores:
        total.add(score.bill)
    return total
