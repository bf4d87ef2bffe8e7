"""The ways in and out: signing in, and the links that work once."""

from datetime import timedelta
from secrets import token_hex
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.errors import Forbidden, Refusal, Throttled
from projects.models import User
from projects.operations import links
from projects.operations.accounts import check_setup_code, create_administrator, setup_code
from projects.operations.governing import digest_of, wake_sockets
from projects.operations.passwords import guessing, sign_in_limits
from projects.pages.common.base import Context, Page

REMEMBERED = timedelta(days=365)


class SetUp(Page):
    template = "projects/people/setup.html"
    public = True

    def load(self) -> None:
        check_setup_code(self.kwargs["code"])

    def do_create(self) -> HttpResponse:
        username, password = self.field("username").strip(), self.field("password")
        return _enter(self.request, create_administrator(self.kwargs["code"], username, password))


class LinkPage(Page):
    """Opening it changes nothing, so a chat program's preview does not use the link up."""

    template = "projects/people/link.html"
    public = True

    def load(self) -> None:
        self.link = links.find_link(self.kwargs["code"])

    def context(self) -> Context:
        return {"link": self.link}

    def do_sign_up(self) -> HttpResponse:
        username, password = self.field("username").strip(), self.field("password")
        user = links.sign_up(self.kwargs["code"], username, password)
        return _enter(self.request, user, self._destination())

    def do_accept(self) -> str:
        if not self.request.user.is_authenticated:
            raise Forbidden(_("Sign in first."))
        links.accept_invitation(self.actor, self.kwargs["code"])
        return self._destination()

    def do_reset(self) -> HttpResponse:
        user = links.reset_password(self.kwargs["code"], self.field("password"))
        return _enter(self.request, user)

    def _destination(self) -> str:
        return reverse("project", args=[self.link.project.slug]) if self.link.project else "/"


class SignIn(LoginView):
    template_name = "projects/people/sign_in.html"
    redirect_authenticated_user = True

    def needs_setup(self) -> bool:
        return setup_code() is not None

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        typed = request.POST.get("username", "")
        username = User.normalize_username(typed.strip()[:150])  # As the form reads it.
        browser = request.get_signed_cookie(_cookie(username), None, max_age=REMEMBERED)
        form = self.get_form()
        try:
            with guessing(sign_in_limits(username, request.META.get("REMOTE_ADDR", ""), browser)):
                if not form.is_valid():
                    raise Refusal(_("The username or the password is wrong."))
        except Refusal as refusal:
            context = self.get_context_data(form=form, problem=str(refusal), username=typed)
            status = refusal.status if isinstance(refusal, Throttled) else 200
            return self.render_to_response(context, status=status)
        return _enter(request, form.get_user(), self.get_success_url())


class SignOut(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        user = User.objects.filter(pk=request.user.pk or 0).first()
        response = super().post(request, *args, **kwargs)
        if user:
            wake_sockets(user)
        return response


def _enter(request: HttpRequest, user: User, destination: str = "/") -> HttpResponse:
    """Sign in, and mark the browser as one of this user's, for `sign_in_limits`."""
    login(request, user)
    response = HttpResponseRedirect(destination)
    response.set_signed_cookie(
        _cookie(user.username),
        token_hex(16),
        max_age=REMEMBERED,
        path=reverse("sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _cookie(username: str) -> str:
    """The signature covers a cookie's name, so it counts for this user alone."""
    return f"known-{digest_of(username)[:32]}"
