"""Changing the budget of a run."""

from projects.access import Actor
from projects.budget import Budget
from projects.errors import Refusal
from projects.events import record
from projects.sql.statements import update
from runs.billing.bill import bill_of
from runs.models import Run
from runs.operations.steering import refuse_if_ended, steering
from runs.state import lifecycle


def set_budget(actor: Actor, run: Run, budget: Budget) -> Run:
    """Give a run a new total. If it waits for its budget, it goes on."""
    with steering(actor, run) as project:
        refuse_if_ended(run)
        spent = bill_of(run.pk).against(budget)
        if budget.amount <= spent.amount:
            raise Refusal(f"The run has used {spent} already. Give a larger budget, as a total.")
        if budget != run.budget:
            update(run, **budget.columns())
            record(project, actor, "run.budgeted", run.pk, budget=str(budget))
        if run.waiting_for == Run.WaitingFor.BUDGET:
            lifecycle.hand_to_worker(run)
    return run
