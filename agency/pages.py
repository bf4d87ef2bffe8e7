from typing import Any

from django.urls import include, path

from projects.pages import accounts, files, git, history, people, sources, testing, upkeep
from runs.pages import (
    audit,
    conversation,
    details,
    endpoints,
    home,
    live,
    retiring,
    roles,
    run,
    schedules,
    usage,
    webhooks,
)

_project = [
    path("", conversation.Conversation.as_view(), name="project"),
    path("files/", files.Files.as_view(), name="files"),
    path("files/<path:path>", files.Files.as_view()),
    path("upload/", git.Upload.as_view(), name="upload"),
    path("zip/", git.Zip.as_view(), name="zip"),
    path("upstream/", git.UpstreamPage.as_view(), name="upstream"),
    path("history/", history.History.as_view(), name="history"),
    path("history/<str:commit>/", history.RevisionPage.as_view(), name="revision"),
    path("checks/", upkeep.Checks.as_view(), name="checks"),
    path("checks/proposed/", testing.ProposedCheck.as_view(), name="proposed-check"),
    path("environment/", testing.Environment.as_view(), name="environment"),
    path("rules/", upkeep.Rules.as_view(), name="rules"),
    path("roles/", roles.Roles.as_view(), name="roles"),
    path("sources/<int:source_id>/", sources.SourcePage.as_view(), name="source"),
    path("schedules/", schedules.Schedules.as_view(), name="schedules"),
    path("webhooks/", webhooks.Webhooks.as_view(), name="webhooks"),
    path("webhooks/<int:webhook_id>/", webhooks.Deliveries.as_view(), name="webhook"),
    path("usage/", usage.Usage.as_view(), name="usage"),
    path("audit/", audit.ProjectAudit.as_view(), name="audit"),
    path("members/", people.Members.as_view(), name="members"),
    path("settings/retire/", retiring.Retiring.as_view(), name="retiring"),
    path("settings/", upkeep.Settings.as_view(), name="settings"),
]
_run = [
    path("", run.RunPage.as_view(), name="run"),
    path("progress/", run.Progress.as_view(), name="run-progress"),
    path("patch/", details.Patch.as_view(), name="run-patch"),
    path("changes/", details.Changes.as_view(), name="run-changes"),
    path("files/", details.RunFiles.as_view(), name="run-files"),
    path("files/<path:path>", details.RunFiles.as_view()),
    path("envelopes/<int:envelope_id>/", details.EnvelopePage.as_view(), name="envelope"),
    path("bill/", usage.BillPage.as_view(), name="run-bill"),
    path("controls/", details.Controls.as_view(), name="controls"),
    path("evidence/<int:evidence_id>/screenshot/", details.Screenshot.as_view(), name="screenshot"),
]
urlpatterns = [
    path("", home.Home.as_view(), name="home"),
    path("setup/<str:code>/", accounts.SetUp.as_view()),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("sign-out/", accounts.SignOut.as_view(), name="sign-out"),
    path("join/<str:code>/", accounts.LinkPage.as_view()),
    path("reset/<str:code>/", accounts.LinkPage.as_view()),
    path("account/", people.Account.as_view(), name="account"),
    path("users/", people.Users.as_view(), name="users"),
    path("audit/", audit.SiteAudit.as_view(), name="site-audit"),
    path("roles/", roles.Roles.as_view(), name="site-roles"),
    path("web/", roles.Web.as_view(), name="site-web"),
    path("endpoints/", endpoints.Endpoints.as_view(), name="endpoints"),
    path("endpoints/new/", endpoints.EndpointForm.as_view(), name="new-endpoint"),
    path("endpoints/<int:endpoint_id>/", endpoints.EndpointForm.as_view(), name="endpoint"),
    path("projects/<str:slug>/", include(_project)),
    path("runs/<uuid:run_id>/", include(_run)),
]

# Django's types know only views, not consumers.
_consumers: dict[str, Any] = {
    "projects/<str:slug>/live/": live.Live.as_asgi(feed=conversation.ConversationFeed),
    "runs/<uuid:run_id>/live/": live.Live.as_asgi(feed=run.RunFeed),
    "<path:anything>": live.Nowhere.as_asgi(),
    "": live.Nowhere.as_asgi(),
}
sockets = [path(route, consumer) for route, consumer in _consumers.items()]
