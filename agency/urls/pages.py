"""The addresses of the pages, and of the sockets that keep them up to date."""

from typing import Any

from django.urls import include, path

from projects.pages import (
    account,
    checks,
    editing,
    environment,
    files,
    history,
    language,
    members,
    rules,
    settings,
    signing_in,
    sources,
    uploads,
    upstream,
    users,
)
from projects.previews import serving
from runs.pages import (
    audit,
    endpoints,
    home,
    live,
    requests,
    retiring,
    roles,
    schedules,
    search,
    usage,
    web,
    webhooks,
)
from runs.pages.run import details
from runs.pages.run.envelope import EnvelopePage
from runs.pages.run.feed import RunFeed
from runs.pages.run.page import Progress, RunPage

_project = [
    path("", requests.Requests.as_view(), name="project"),
    path("files/", files.Files.as_view(), name="files"),
    path("files/<path:path>", files.Files.as_view()),
    path("new/", editing.NewFile.as_view(), name="new-file"),
    path("edit/<path:path>", editing.EditFile.as_view(), name="edit-file"),
    path("search/", search.Search.as_view(), name="search"),
    path("compare/", history.Comparison.as_view(), name="compare"),
    path("upload/", uploads.Upload.as_view(), name="upload"),
    path("zip/", uploads.Zip.as_view(), name="zip"),
    path("upstream/", upstream.UpstreamPage.as_view(), name="upstream"),
    path("history/", history.History.as_view(), name="history"),
    path("history/<str:commit>/", history.RevisionPage.as_view(), name="revision"),
    path("checks/", checks.Checks.as_view(), name="checks"),
    path("checks/proposed/", checks.ProposedCheck.as_view(), name="proposed-check"),
    path("environment/", environment.Environment.as_view(), name="environment"),
    path("rules/", rules.Rules.as_view(), name="rules"),
    path("roles/", roles.Roles.as_view(), name="roles"),
    path("sources/<int:source_id>/", sources.SourcePage.as_view(), name="source"),
    path("schedules/", schedules.Schedules.as_view(), name="schedules"),
    path("webhooks/", webhooks.Webhooks.as_view(), name="webhooks"),
    path("webhooks/<int:webhook_id>/", webhooks.Deliveries.as_view(), name="webhook"),
    path("usage/", usage.Usage.as_view(), name="usage"),
    path("audit/", audit.ProjectAudit.as_view(), name="audit"),
    path("members/", members.Members.as_view(), name="members"),
    path("settings/retire/", retiring.Retiring.as_view(), name="retiring"),
    path("settings/", settings.Settings.as_view(), name="settings"),
]
_run = [
    path("", RunPage.as_view(), name="run"),
    path("progress/", Progress.as_view(), name="run-progress"),
    path("patch/", details.Patch.as_view(), name="run-patch"),
    path("changes/", details.Changes.as_view(), name="run-changes"),
    path("files/", details.RunFiles.as_view(), name="run-files"),
    path("files/<path:path>", details.RunFiles.as_view()),
    path("envelopes/<int:envelope_id>/", EnvelopePage.as_view(), name="envelope"),
    path("bill/", details.BillPage.as_view(), name="run-bill"),
    path("work/", details.WholeWork.as_view(), name="run-work"),
    path("envelopes/", details.Envelopes.as_view(), name="envelopes"),
    path("checks/", details.MoreChecks.as_view(), name="other-checks"),
    path("checks/earlier/", details.MoreChecks.as_view(earlier=True), name="earlier-checks"),
    path("controls/", details.Controls.as_view(), name="controls"),
    path("evidence/<int:evidence_id>/screenshot/", details.Screenshot.as_view(), name="screenshot"),
]
urlpatterns = [
    path("", home.Home.as_view(), name="home"),
    path("setup/<str:code>/", signing_in.SetUp.as_view()),
    path("sign-in/", signing_in.SignIn.as_view(), name="sign-in"),
    path("sign-out/", signing_in.SignOut.as_view(), name="sign-out"),
    path("language/", language.Language.as_view(), name="language"),
    path("join/<str:code>/", signing_in.LinkPage.as_view()),
    path("reset/<str:code>/", signing_in.LinkPage.as_view()),
    path("account/", account.Account.as_view(), name="account"),
    path("users/", users.Users.as_view(), name="users"),
    path("audit/", audit.SiteAudit.as_view(), name="site-audit"),
    path("roles/", roles.Roles.as_view(), name="site-roles"),
    path("web/", web.Web.as_view(), name="site-web"),
    path("endpoints/", endpoints.Endpoints.as_view(), name="endpoints"),
    path("endpoints/new/", endpoints.EndpointForm.as_view(), name="new-endpoint"),
    path("endpoints/<int:endpoint_id>/", endpoints.EndpointForm.as_view(), name="endpoint"),
    path("preview/<str:key>/", serving.serve),
    path("preview/<str:key>/<path:path>", serving.serve),
    path("projects/<str:slug>/", include(_project)),
    path("runs/<uuid:run_id>/", include(_run)),
]

# Django's types know only views, not consumers.
_consumers: dict[str, Any] = {
    "projects/<str:slug>/live/": live.PageSocket.as_asgi(feed=requests.RequestsFeed),
    "runs/<uuid:run_id>/live/": live.PageSocket.as_asgi(feed=RunFeed),
    "live/": live.PageSocket.as_asgi(feed=home.HomeFeed),
    "<path:anything>": live.Nowhere.as_asgi(),
    "": live.Nowhere.as_asgi(),
}
sockets = [path(route, consumer) for route, consumer in _consumers.items()]
