"""A project's lasting instructions."""

from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.schema import operation
from projects.api.common.shapes import Output, Words
from projects.models import Rule
from projects.operations.rows import get_row
from projects.operations.rules import delete_rule, save_rule


class RuleSerializer(Output):
    class Meta:
        model = Rule
        fields = ["id", "text", "run_id", "created_at"]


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
