"""A project's rules, and its roles' memories."""

from projects.operations import memories, rules
from projects.pages.common.base import Context, ProjectPage, Window, number


class Rules(ProjectPage):
    template = "projects/rules/rules.html"
    tab = "rules"

    def context(self) -> Context:
        return super().context() | {
            "rules": self.project.rules.order_by("id"),
            "memories": Window(self.project.memories.all(), self.request.GET, 30),
        }

    def do_save_rule(self) -> None:
        rules.save_rule(
            self.actor, self.project, text=self.field("text"), rule_id=number(self.typed, "id")
        )

    def do_delete_rule(self) -> None:
        rules.delete_rule(self.actor, self.project, self.row_id)

    def do_save_memory(self) -> None:
        memories.edit_memory(self.actor, self.project, self.row_id, text=self.field("text"))

    def do_delete_memory(self) -> None:
        memories.delete_memory(self.actor, self.project, self.row_id)
