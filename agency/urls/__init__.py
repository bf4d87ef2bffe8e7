"""Every address of the site: git's, the API's and the pages'."""

from django.urls import include, path, re_path

from projects.git.door import remote

urlpatterns = [
    re_path(r"^git/(?P<slug>[^/]+)\.git(?:/(?P<action>.*))?$", remote),
    path("", include("agency.urls.api")),
    path("", include("agency.urls.pages")),
]
