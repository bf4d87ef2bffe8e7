"""What a project holds its later runs to: standing checks, rules and memories."""

from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import changing
from projects.api.base import ProjectView
from projects.api.filters import MemoryFilters
from projects.api.schema import operation
from projects.api.serializers import (
    CheckSerializer,
    MemorySerializer,
    NewCheck,
    RuleSerializer,
    Words,
)
from projects.operations.checks import delete_check, save_check
from projects.operations.memories import delete_memory, edit_memory
from projects.operations.rows import get_row
from projects.operations.rules import delete_rule, save_rule


class Checks(ProjectView):
    serializer_class = CheckSerializer

    @operation("list_checks", gives=CheckSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The standing checks, which every run must keep passing."""
        return self.page(self.project.checks.order_by("id"))

    @operation("add_check", NewCheck, CheckSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Add a standing check that no role can drop. It replaces one with the same command."""
        return self.one(save_check(self.actor, self.project, **self.body(NewCheck)), 201)


class OneCheck(ProjectView):
    serializer_class = CheckSerializer

    @operation("get_check", gives=CheckSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One standing check."""
        return self.one(get_row(self.project.checks.all(), id))

    @operation("update_check", NewCheck, CheckSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change the given fields. The check becomes a person's."""
        changes = self.body(NewCheck, partial=True)
        with changing(self.actor, self.project) as project:  # So that no other edit is undone.
            check = get_row(project.checks.all(), id)
            kept = {name: getattr(check, name) for name in ("command", "expect", "seconds")}
            return self.one(save_check(self.actor, project, check_id=id, **kept | changes))

    @operation("delete_check", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a standing check."""
        delete_check(self.actor, self.project, id)
        return Response(status=204)


class Rules(ProjectView):
    serializer_class = RuleSerializer

    @operation("list_rules", gives=RuleSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The lasting instructions that every role is given."""
        return self.page(self.project.rules.order_by("id"))

    @operation("add_rule", Words, RuleSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Add a rule."""
        return self.one(save_rule(self.actor, self.project, **self.body(Words)), 201)


class OneRule(ProjectView):
    serializer_class = RuleSerializer

    @operation("get_rule", gives=RuleSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One rule."""
        return self.one(get_row(self.project.rules.all(), id))

    @operation("update_rule", Words, RuleSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Reword a rule."""
        return self.one(save_rule(self.actor, self.project, rule_id=id, **self.body(Words)))

    @operation("delete_rule", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a rule."""
        delete_rule(self.actor, self.project, id)
        return Response(status=204)


class Memories(ProjectView):
    serializer_class = MemorySerializer
    filters = MemoryFilters

    @operation("list_memories", gives=MemorySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """What each role concluded in each run, oldest first."""
        return self.page(self.project.memories.order_by("id"))


class OneMemory(ProjectView):
    serializer_class = MemorySerializer

    @operation("get_memory", gives=MemorySerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One memory."""
        return self.one(get_row(self.project.memories.all(), id))

    @operation("update_memory", Words, MemorySerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Reword a memory."""
        return self.one(edit_memory(self.actor, self.project, id, **self.body(Words)))

    @operation("delete_memory", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Make the role forget it."""
        delete_memory(self.actor, self.project, id)
        return Response(status=204)
