"""The language of a page: the member's own choice, or else the browser's."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.utils.http import url_has_allowed_host_and_scheme

from projects.operations.language import checked_language, set_language
from projects.pages.common.base import Page
from projects.pages.security import Handler
from projects.pages.signing_in import REMEMBERED

_FOR_PROGRAMS = ("/api/", "/git/", "/healthz")


def language_of(request: HttpRequest) -> str:
    return getattr(request.user, "language", "") or translation.get_language_from_request(request)


def in_the_readers_language(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith(_FOR_PROGRAMS):
            return get_response(request)
        with translation.override(language_of(request)):
            response = get_response(request)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return middleware


class Language(Page):
    """The cookie holds the choice while nobody is signed in."""

    public = True

    def get(self, request: HttpRequest) -> HttpResponse:
        return HttpResponseRedirect("/")

    def post(self, request: HttpRequest) -> HttpResponse:
        language, back = checked_language(self.field("language")), self.field("back")
        if request.user.is_authenticated:
            set_language(self.actor, language)
        response = HttpResponseRedirect(
            back if url_has_allowed_host_and_scheme(back, None) else "/"
        )
        response.set_cookie(
            settings.LANGUAGE_COOKIE_NAME,
            language,
            max_age=REMEMBERED,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
        return response
