"""Serving a delivered web site, which anyone may have written, apart from this one.

The sandbox gives each page an origin of its own, which has no cookies and can read nothing here.
The rest of the policy lets it load only what lies under its own address.
"""

import posixpath
import re
from mimetypes import MimeTypes
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.templatetags.static import static
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from projects.errors import NotFound, Refusal
from projects.http.responses import absolute
from projects.pages.common.translation import translated
from projects.previews.entry import INDEX
from projects.previews.grants import granted_tree
from projects.workspace.store import FOLDER, LINK, Store

SANDBOX = "allow-scripts allow-forms allow-modals allow-downloads allow-pointer-lock"
_HEADERS = {
    # To a page with an origin of its own, its modules and its data are another site's.
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "unsafe-none",  # Browsers refuse any other beside a sandbox.
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
}
_TYPES = MimeTypes()  # Python's own table, which is the same on every machine.
for _suffix, _kind in {".js": "text/javascript", ".webp": "image/webp"}.items():
    _TYPES.add_type(_kind, _suffix)
# Anything put before the doctype would switch the page to quirks mode.
_PROLOGUE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<\?[^>]*>)*+(?:<!doctype[^>]*>)?", re.I | re.S
)
_MOST_LINKS = 8


@csrf_exempt
@xframe_options_exempt
def serve(request: HttpRequest, key: str, path: str = "") -> HttpResponse:
    root = absolute(request, f"/preview/{quote(key)}/")
    storage = absolute(request, static("agency/preview-storage.js"))
    try:
        project, tree = granted_tree(key)
        response = _answer(request, Store(project.pk), tree, path, storage)
    except Refusal as refusal:
        response = _words(translated(refusal), refusal.status)
    response["Content-Security-Policy"] = (
        f"sandbox {SANDBOX}; form-action {root}; "
        f"default-src {root} {storage} data: blob: 'unsafe-inline' 'unsafe-eval'"
    )
    for name, value in _HEADERS.items():
        response[name] = value
    return response


def _answer(request: HttpRequest, store: Store, tree: str, path: str, storage: str) -> HttpResponse:
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        return _words(_("A preview only serves files, so nothing can be sent to it."), 405)
    name = target = path + INDEX if path.endswith("/") or not path else path
    for _hop in range(_MOST_LINKS):
        if (found := store.find(tree, target)) is None:
            break
        if found.mode == FOLDER:
            return HttpResponseRedirect(quote(request.path) + "/")
        if found.mode != LINK:
            return _file(name, store.data(found), storage)
        link = store.data(found).decode(errors="replace")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(target), link))
    raise NotFound(_("There is no such file."))


def _file(path: str, data: bytes, storage: str) -> HttpResponse:
    suffix = posixpath.splitext(path)[1].lower()
    kind = _TYPES.types_map[True].get(suffix, "application/octet-stream")
    if kind == "text/html" and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = prologue.end() if (prologue := _PROLOGUE.match(data)) else 0
        data = data[:start] + f'<script src="{storage}"></script>'.encode() + data[start:]
    if kind.startswith("text/") and data.decode(errors="ignore").encode() == data:
        kind += "; charset=utf-8"
    return HttpResponse(data, content_type=kind)


def _words(text: str, status: int) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)
