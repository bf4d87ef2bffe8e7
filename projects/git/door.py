"""`/git/{slug}.git`: each project as a git remote, with a token as the password."""

import gzip
import zlib
from typing import IO, cast

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from projects.access import Actor, Level, get_project, require
from projects.errors import Refusal
from projects.git.serving import FETCH, PUSH, advertise, answer_fetch, answer_push
from projects.http.credentials import sent_token
from projects.http.responses import streamed


@csrf_exempt
@never_cache
def remote(request: HttpRequest, slug: str, action: str = "") -> HttpResponseBase:
    if (token := sent_token(request.headers)) is None:
        response = _text("Give an API token as the password, with any user name.", 401)
        response["WWW-Authenticate"] = 'Basic realm="agency"'
        return response
    try:
        return _answer(request, Actor.of_token(token, "git"), slug, action)
    except Refusal as refusal:
        return _text(str(refusal), refusal.status)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return _text("The body is not valid gzip.", 400)


def _answer(request: HttpRequest, actor: Actor, slug: str, action: str) -> HttpResponseBase:
    project = get_project(actor, slug)
    listing = action == "info/refs"
    service = request.GET.get("service") if listing else action
    if service not in (FETCH, PUSH) or request.method != ("GET" if listing else "POST"):
        raise Refusal("This address is for `git clone`, `git fetch` and `git push`.")
    if service == PUSH:
        require(actor, project, Level.EDITOR)
    kind = f"application/x-{service}-{'advertisement' if listing else 'result'}"
    if listing:
        return HttpResponse(advertise(project, service), kind)
    body = cast(IO[bytes], request)
    if request.headers.get("Content-Encoding") in ("gzip", "x-gzip"):
        body = cast(IO[bytes], gzip.GzipFile(fileobj=body, mode="rb"))
    if service == PUSH:
        return HttpResponse(answer_push(actor, project, body), kind)
    return StreamingHttpResponse(streamed(answer_fetch(project, body)), kind)


def _text(message: str, status: int) -> HttpResponse:
    """git shows the person a plain-text body."""
    return HttpResponse(f"{message}\n", "text/plain; charset=utf-8", status)
