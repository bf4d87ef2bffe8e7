"""A project's rules, whether a person writes them or a run learns them."""

from collections.abc import Iterable
from uuid import UUID

from projects.access import Actor, changing
from projects.errors import checked_text
from projects.events import record
from projects.models import Project, Rule
from projects.operations.rows import get_row


def save_rule(actor: Actor, project: Project, *, text: str, rule_id: int | None = None) -> Rule:
    text = checked_text(text, "rule", 2000).strip()
    with changing(actor, project) as project:
        if rule_id is None:
            rule = project.rules.filter(text=text).first() or Rule(project=project)
        else:
            rule = get_row(project.rules.all(), rule_id)
        rule.text = text
        rule.save()
        record(project, actor, "rule.saved", text=text)
    return rule


def delete_rule(actor: Actor, project: Project, rule_id: int) -> None:
    with changing(actor, project) as project:
        rule = get_row(project.rules.all(), rule_id)
        rule.delete()
        record(project, actor, "rule.removed", text=rule.text)


def learn_rules(project: Project, actor: Actor, texts: Iterable[str], run_id: UUID) -> None:
    for text in texts:
        if not project.rules.filter(text__iexact=text).exists():
            project.rules.create(text=text, run_id=run_id)
            record(project, actor, "rule.saved", run_id, text=text)
