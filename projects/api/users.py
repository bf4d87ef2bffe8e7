"""The site's users and links, for administrators."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import AdministratorView
from projects.api.common.schema import operation
from projects.api.common.shapes import Input, Output
from projects.api.members import IssuedLinkSerializer, LinkSerializer, LinkTerms, issued
from projects.models import User
from projects.operations import links, users


class UserChange(Input):
    administrator = serializers.BooleanField()
    active = serializers.BooleanField()


class NewSiteInvitation(LinkTerms):
    administrator = serializers.BooleanField(required=False)


class UserSerializer(Output):
    administrator = serializers.BooleanField(source="is_superuser")
    active = serializers.BooleanField(source="is_active")
    created_at = serializers.DateTimeField(source="date_joined")
    signed_in_at = serializers.DateTimeField(source="last_login", allow_null=True)

    class Meta:
        model = User
        fields = ["id", "username", "administrator", "active", "created_at", "signed_in_at"]


class Users(AdministratorView):
    serializer_class = UserSerializer

    @operation("list_users", gives=UserSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every user of the site."""
        return self.page(users.list_users(self.actor))


class OneUser(AdministratorView):
    serializer_class = UserSerializer

    @operation("update_user", UserChange, UserSerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Make or unmake an administrator, deactivate or reactivate."""
        return self.one(users.update_user(self.actor, id, **self.body(UserChange, partial=True)))


class Reset(AdministratorView):
    @operation("offer_password_reset", gives=IssuedLinkSerializer, status=201)
    def post(self, request: Request, id: int) -> Response:
        """Make a link at which the user sets a new password, within a day."""
        self.body()
        return issued(request, *links.offer_reset(self.actor, id))


class Links(AdministratorView):
    serializer_class = LinkSerializer

    @operation("list_site_links", gives=LinkSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The site's invitations and reset links that can still be used."""
        return self.page(links.open_links(self.actor, None))

    @operation("invite_to_site", NewSiteInvitation, IssuedLinkSerializer, 201)
    def post(self, request: Request) -> Response:
        """Make a link by which one person makes an account."""
        return issued(request, *links.invite_to_site(self.actor, **self.body(NewSiteInvitation)))


class OneLink(AdministratorView):
    @operation("revoke_site_link", status=204)
    def delete(self, request: Request, id: int) -> Response:
        """Make the link stop working."""
        links.revoke_link(self.actor, None, id)
        return Response(status=204)
