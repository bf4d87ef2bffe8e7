"""A project's members and invitations."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Level
from projects.api.common.base import ProjectView, View
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output, Text
from projects.http.responses import absolute
from projects.models import Link, Member
from projects.operations import links, members


class MemberLevel(Input):
    level = serializers.ChoiceField(Level.labels)


class NewMember(MemberLevel):
    username = Text()


class LinkTerms(Input):
    note = Text(required=False, allow_null=True, help_text="Whom it is meant for.")
    days = serializers.IntegerField(required=False, help_text="From 1 to 30; 7 by default.")


class NewInvitation(MemberLevel, LinkTerms):
    pass


class Joining(Input):
    link = Text(help_text="The invitation's address.")


class MemberSerializer(Output):
    project = serializers.CharField(source="project.slug")
    username = serializers.CharField(source="user.username")
    level = serializers.ChoiceField(Level.labels, source="get_level_display")
    active = serializers.BooleanField(source="user.is_active")

    class Meta:
        model = Member
        fields = ["id", "project", "username", "level", "active"]


class LinkSerializer(Output):
    level = serializers.ChoiceField(Level.labels, source="get_level_display", allow_null=True)
    resets = serializers.CharField(
        source="user.username", allow_null=True, help_text="Whose password, for a reset link."
    )
    author = serializers.CharField(source="author.username", allow_null=True)

    class Meta:
        model = Link
        fields = ["id", "level", "administrator", "resets", "note", "author", "expires_at"]


class IssuedLinkSerializer(LinkSerializer):
    url = serializers.URLField(help_text="It is not shown again.")

    class Meta(LinkSerializer.Meta):
        fields = [*LinkSerializer.Meta.fields, "url"]


def issued(request: Request, link: Any, path: str) -> Response:
    link.url = absolute(request, path)
    return Response(IssuedLinkSerializer(link).data, 201)


class Members(ProjectView):
    serializer_class = MemberSerializer
    levels = {"POST": Level.OWNER}

    @operation("list_members", gives=MemberSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's members."""
        return self.page(members.list_members(self.project))

    @operation("add_member", NewMember, MemberSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Add a user who already has an account."""
        return self.one(members.add_member(self.actor, self.project, **self.body(NewMember)), 201)


class OneMember(ProjectView):
    serializer_class = MemberSerializer
    levels = {"PATCH": Level.OWNER, "DELETE": Level.VIEWER}

    @operation("update_member", MemberLevel, MemberSerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Change a member's level. The last owner stays one."""
        level = self.body(MemberLevel)["level"]
        return self.one(members.change_member(self.actor, self.project, id, level))

    @operation("remove_member", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove a member or, with your own id, leave."""
        members.remove_member(self.actor, self.project, id)
        return Response(status=204)


class Administrators(ProjectView):
    @operation("remove_administrators", status=204)
    def delete(self, request: Request, slug: str) -> Response:
        """End the administrators' ownership of a project that is `for_administrators`."""
        members.remove_administrators(self.actor, self.project)
        return Response(status=204)


class Invitations(ProjectView):
    serializer_class = LinkSerializer
    levels = {"POST": Level.OWNER}

    @operation("list_invitations", gives=LinkSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The invitations that can still be used. For owners."""
        return self.page(links.open_links(self.actor, self.project))

    @operation("invite_to_project", NewInvitation, IssuedLinkSerializer, 201)
    def post(self, request: Request, slug: str) -> Response:
        """Make a link by which one person joins, with a new account or their own."""
        terms = self.body(NewInvitation)
        return issued(request, *links.invite_to_project(self.actor, self.project, **terms))


class OneInvitation(ProjectView):
    @operation("revoke_invitation", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Make the link stop working."""
        links.revoke_link(self.actor, self.project, id)
        return Response(status=204)


class Accept(View):
    serializer_class = MemberSerializer

    @operation("accept_invitation", Joining, MemberSerializer, 201)
    def post(self, request: Request) -> Response:
        """Join a project by its invitation."""
        code = self.body(Joining)["link"].strip().rstrip("/").rpartition("/")[2]
        return self.one(links.accept_invitation(self.actor, code), 201)
