"""Projects and their revisions."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level, get_project, visible_projects
from projects.api.base import ProjectView, View
from projects.api.filters import ProjectFilters, RevisionFilters
from projects.api.schema import operation
from projects.api.serializers import (
    NewProject,
    ProjectSerializer,
    ProjectSettings,
    RevisionSerializer,
)
from projects.errors import Refusal
from projects.operations.forks import fork_project
from projects.operations.projects import create_project, update_project

ARCHIVED = OpenApiParameter("archived", bool, description="List the archived ones instead.")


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


class Revisions(ProjectView):
    serializer_class = RevisionSerializer
    filters = RevisionFilters

    @operation("list_revisions", gives=RevisionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Each commit that is, or was, the head, newest first."""
        return self.page(self.project.revisions.order_by("-id"))
