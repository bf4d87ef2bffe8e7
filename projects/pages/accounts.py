from django.contrib.auth import login
from django.contrib.auth.views import LoginView

from projects.operations.accounts import check_setup_code, create_administrator, setup_code
from projects.pages.base import Page


class SetUp(Page):
    template = "projects/setup.html"
    public = True

    def load(self) -> None:
        check_setup_code(self.kwargs["code"])

    def do_create(self) -> str:
        username, password = self.field("username").strip(), self.field("password")
        login(self.request, create_administrator(self.kwargs["code"], username, password))
        return "/"


class SignIn(LoginView):
    template_name = "projects/sign_in.html"
    redirect_authenticated_user = True

    def needs_setup(self) -> bool:
        return setup_code() is not None
