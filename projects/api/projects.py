"""Projects and their settings."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level, get_project, visible_projects
from projects.api.common.base import ProjectView, View
from projects.api.common.budget import BudgetField, ShownBudget
from projects.api.common.filters import Filters
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.errors import Refusal
from projects.models import Project
from projects.operations.forks import fork_project
from projects.operations.projects import create_project, update_project

ARCHIVED = OpenApiParameter("archived", bool, description="List the archived ones instead.")


class Origin(Input):
    project = Text(help_text="The slug of a project that you can read.")
    revision = Text(required=False, allow_null=True, help_text="A commit. Default: its head.")


class NewProject(Input):
    name = Text()
    start_from = Origin(required=False, help_text="Begin with the files of this revision.")
    secret_slug = serializers.BooleanField(
        required=False, help_text="Give the slug a random ending, even if the name is free."
    )


class ProjectSettings(Input):
    name = Text()
    web_access = serializers.BooleanField(help_text="Whether roles may search and fetch.")
    approve_plan = serializers.BooleanField()
    approve_result = serializers.ChoiceField(Project.ResultApproval.choices)
    budget = BudgetField(help_text="For each run that is given none.")


class ProjectSerializer(Output):
    budget = ShownBudget(help_text="For each run that is given none.")

    class Meta:
        model = Project
        fields = [
            "slug",
            "name",
            "head",
            "approve_plan",
            "approve_result",
            "web_access",
            "budget",
            "archived",
            "for_administrators",
            "created_at",
        ]


class ProjectFilters(Filters):
    name = serializers.CharField(source="name__icontains", help_text="A part of it, in any case.")


class Projects(View):
    serializer_class = ProjectSerializer
    filters = ProjectFilters

    @operation("list_projects", gives=ProjectSerializer(many=True), parameters=[ARCHIVED])
    def get(self, request: Request) -> Response:
        """The projects that you are a member of, newest first."""
        if (archived := request.query_params.get("archived", "false")) not in ("true", "false"):
            raise Refusal("“archived” is true or false.")
        projects = visible_projects(self.actor).filter(archived=archived == "true")
        return self.page(projects.order_by("-id"))

    @operation("create_project", NewProject, ProjectSerializer, 201)
    def post(self, request: Request) -> Response:
        """Create a project that you own: an empty one, or one with a revision's files."""
        fields = self.body(NewProject)
        if (origin := fields.pop("start_from", None)) is None:
            return self.one(create_project(self.actor, **fields), 201)
        source, commit = get_project(self.actor, origin["project"]), origin.get("revision", "")
        return self.one(fork_project(self.actor, source, commit, **fields), 201)


class OneProject(ProjectView):
    serializer_class = ProjectSerializer
    levels = {"PATCH": Level.OWNER}

    @operation("get_project", gives=ProjectSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """One project."""
        return self.one(self.project)

    @operation("update_project", ProjectSettings, ProjectSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change its name, its budget, or what needs approval. The slug stays."""
        changes = self.body(ProjectSettings, partial=True)
        return self.one(update_project(self.actor, self.project, **changes))
