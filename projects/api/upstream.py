"""The team's own repository, which a project follows."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.common.base import ProjectView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.models import Upstream
from projects.operations import upstream


class NewUpstream(Input):
    url = Text(help_text="The repository's HTTPS clone URL.")
    branch = Text(required=False, allow_null=True, help_text="Default: the repository's own.")
    token = Text(required=False, allow_null=True, help_text="Kept if left out at the same URL.")


class UpstreamSerializer(Output):
    has_token = serializers.SerializerMethodField()

    class Meta:
        model = Upstream
        fields = ["url", "branch", "has_token", "tip", "problem", "checked_at"]

    def get_has_token(self, upstream: Upstream) -> bool:
        return bool(upstream.sealed_token)


class OneUpstream(ProjectView):
    serializer_class = UpstreamSerializer
    levels = {"PUT": Level.OWNER}

    @operation("get_upstream", gives=UpstreamSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The repository that the project follows. Its token is never shown."""
        return self.one(upstream.get_upstream(self.project.pk))

    @operation("set_upstream", NewUpstream, UpstreamSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Set the upstream, and merge from it. One that cannot be fetched is not saved."""
        return self.one(upstream.set_upstream(self.actor, self.project, **self.body(NewUpstream)))

    @operation("remove_upstream", status=204)
    def delete(self, request: Request, slug: str) -> Response:
        """Forget the upstream and its token. The files stay."""
        upstream.remove_upstream(self.actor, self.project)
        return Response(status=204)


class Pull(ProjectView):
    serializer_class = UpstreamSerializer

    @operation("pull_upstream", gives=UpstreamSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Merge what is new at the upstream, as each run does."""
        self.body()
        return self.one(upstream.pull_upstream(self.actor, self.project))


class Reset(ProjectView):
    serializer_class = UpstreamSerializer
    levels = {"POST": Level.OWNER}

    @operation("reset_to_upstream", gives=UpstreamSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Make the upstream's commit the head. Earlier revisions can still be restored."""
        self.body()
        return self.one(upstream.pull_upstream(self.actor, self.project, reset=True))
