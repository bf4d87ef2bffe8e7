"""Starting the recorded sample."""

from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import View
from projects.api.common.schema import operation
from projects.api.projects import ProjectSerializer
from runs.operations.sample import start_sample


class Sample(View):
    serializer_class = ProjectSerializer

    @operation("start_sample", gives=ProjectSerializer, status=201)
    def post(self, request: Request) -> Response:
        """Create a project that plays two recorded runs. It needs no model."""
        self.body()
        project = start_sample(self.actor)[0].project
        project.refresh_from_db()
        return self.one(project, 201)
