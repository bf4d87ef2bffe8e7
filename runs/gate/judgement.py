"""What the controls' results mean, in the words that the person and the reviewer read."""

from dataclasses import dataclass, field

from projects.text import phrase
from runs.gate.controls import Sensitivity
from runs.protocol.proof import Proof

NO_CODE = "No code was put to the test. That the work is right rests on the review."


@dataclass
class Judgement:
    proof: Proof
    gaps: list[str] = field(default_factory=list)  # What the reviewer could still mend.
    unproven: str = ""  # Why the run fails, if the gaps stay.


def judge(found: Sensitivity, proof: Proof) -> Judgement:
    gaps, limits = [], []
    for tried in found.tried:
        if tried.hollow == "gap":
            how = phrase("broken") if tried.name else phrase("emptied")
            gaps.append(f"No check notices when {tried} is {how}.")
        elif tried.wrong == "gap":
            gaps.append(f"No check notices when {tried} returns a wrong result.")
        elif "untried" in (tried.hollow, tried.wrong):
            limits.append(f"There was no time left to see whether a check notices {tried}.")
        elif not tried.name:
            limits.append(f"A check needs {tried}, but the gate cannot test it part by part.")
    if found.undone == "gap":
        gaps.append("The checks also pass without this change.")
    elif found.undone == "untried":
        limits.append("There was no time left to see whether the checks need this change.")
    proof.functions = found.tried
    proof.not_proven += [*gaps, *limits] if found.tried else [NO_CODE]
    if gaps:
        gaps += [
            f"`{command}` fails when blank lines are added, so it was not counted. "
            "Give formatters and tests as separate checks."
            for command in found.textual
        ]
    names = [f"`{tried.name}`" for tried in found.tried if tried.name]
    listed = ", ".join(names[:8])
    if len(names) > 8:
        listed = phrase(f"{listed} and {len(names) - 8} more")
    unproven = f"No check notices whether {listed} work. Add a check, or adopt the draft."
    if len(names) == 1:
        unproven = f"No check notices whether {listed} works. Add a check, or adopt the draft."
    return Judgement(proof, gaps, unproven if found.blind else "")
