"""The addresses of the REST API, and of the health check."""

from typing import Any

from django.urls import URLPattern, URLResolver, include, path, re_path

from projects.api import account, docs, files, git, guidance, members, projects, testing, users
from projects.api.errors import unknown_address
from runs.api import (
    audit,
    budget,
    drafts,
    endpoints,
    envelopes,
    events,
    evidence,
    retiring,
    roles,
    runs,
    sample,
    schedules,
    web,
    webhooks,
)
from runs.api import git as results
from runs.api.health import health
from runs.api.sockets import EventSocket

project = [
    path("", projects.OneProject.as_view()),
    path("runs/", runs.Runs.as_view()),
    path("files/", files.Files.as_view()),
    path("files/<path:path>", files.OneFile.as_view()),
    path("revisions/", projects.Revisions.as_view()),
    path("revisions/<str:commit>/restore/", git.Restore.as_view()),
    path("archive/", git.Archive.as_view()),
    path("uploads/", git.Uploads.as_view()),
    path("upstream/", git.OneUpstream.as_view()),
    path("upstream/pull/", git.Pull.as_view()),
    path("upstream/reset/", git.Reset.as_view()),
    path("checks/", guidance.Checks.as_view()),
    path("checks/<int:id>/", guidance.OneCheck.as_view()),
    path("checks/proposed/", testing.ProposedCheck.as_view()),
    path("checks/proposed/accept/", testing.AcceptProposal.as_view()),
    path("environment/", testing.ProjectEnvironment.as_view()),
    path("rules/", guidance.Rules.as_view()),
    path("rules/<int:id>/", guidance.OneRule.as_view()),
    path("memories/", guidance.Memories.as_view()),
    path("memories/<int:id>/", guidance.OneMemory.as_view()),
    path("roles/", roles.Roles.as_view()),
    path("roles/<str:name>/", roles.OneRole.as_view()),
    path("roles/<str:name>/file/", roles.RoleFile.as_view()),
    path("sources/", web.Sources.as_view()),
    path("sources/<int:id>/", web.OneSource.as_view()),
    path("members/", members.Members.as_view()),
    path("members/<int:id>/", members.OneMember.as_view()),
    path("members/administrators/", members.Administrators.as_view()),
    path("invitations/", members.Invitations.as_view()),
    path("invitations/<int:id>/", members.OneInvitation.as_view()),
    path("archived/", retiring.Archived.as_view()),
    path("delete/", retiring.Delete.as_view()),
    path("events/", events.ProjectEvents.as_view()),
    path("events/export/", audit.ProjectExport.as_view()),
    path("events/verify/", audit.ProjectVerdict.as_view()),
    path("usage/", budget.ProjectUsage.as_view()),
    path("webhooks/", webhooks.Webhooks.as_view()),
    path("webhooks/<int:id>/", webhooks.OneWebhook.as_view()),
    path("webhooks/<int:id>/deliveries/", webhooks.Deliveries.as_view()),
    path("webhooks/<int:id>/deliveries/<int:delivery_id>/resend/", webhooks.Resend.as_view()),
    path("schedules/", schedules.Schedules.as_view()),
    path("schedules/<int:id>/", schedules.OneSchedule.as_view()),
]
run = [
    path("", runs.OneRun.as_view()),
    path("cancel/", runs.Cancel.as_view()),
    path("approve/", runs.Approve.as_view()),
    path("adopt/", runs.Adopt.as_view()),
    path("budget/", budget.RunBudget.as_view()),
    path("calls/", budget.Calls.as_view()),
    path("messages/", runs.Messages.as_view()),
    path("events/", events.RunEvents.as_view()),
    path("envelopes/", envelopes.Envelopes.as_view()),
    path("envelopes/<int:envelope_id>/", envelopes.OneEnvelope.as_view()),
    path("evidence/", evidence.AllEvidence.as_view()),
    path(
        "evidence/<int:evidence_id>/screenshots/<path:name>",
        evidence.Screenshot.as_view(),
        name="screenshot",
    ),
    path("files/", drafts.DraftFiles.as_view()),
    path("files/<path:path>", drafts.DraftFile.as_view()),
    path("patch/", results.Patch.as_view()),
    path("push/", results.OnePush.as_view()),
    path("push/retry/", results.Retry.as_view()),
    path("push/consent/", results.Consent.as_view()),
    path("diff/", drafts.Diff.as_view()),
]
version_1: list[URLPattern | URLResolver] = [
    path("projects/", projects.Projects.as_view()),
    path("projects/<str:slug>/", include(project)),
    path("runs/<uuid:id>/", include(run)),
    path("endpoints/", endpoints.Endpoints.as_view()),
    path("endpoints/models/", endpoints.OfferedModels.as_view()),
    path("endpoints/<int:id>/", endpoints.OneEndpoint.as_view()),
    path("endpoints/<int:id>/test/", endpoints.EndpointTest.as_view()),
    path("site/events/", events.SiteEvents.as_view()),
    path("site/events/export/", audit.SiteExport.as_view()),
    path("site/events/verify/", audit.SiteVerdict.as_view()),
    path("roles/", roles.Roles.as_view()),
    path("roles/<str:name>/", roles.OneRole.as_view()),
    path("roles/<str:name>/file/", roles.RoleFile.as_view()),
    path("site/web/", web.Web.as_view()),
    path("site/users/", users.Users.as_view()),
    path("site/users/<int:id>/", users.OneUser.as_view()),
    path("site/users/<int:id>/reset/", users.Reset.as_view()),
    path("site/links/", users.Links.as_view()),
    path("site/links/<int:id>/", users.OneLink.as_view()),
    path("me/", account.Me.as_view()),
    path("me/password/", account.Password.as_view()),
    path("me/tokens/", account.Tokens.as_view()),
    path("me/tokens/<int:id>/", account.OneToken.as_view()),
    path("me/join/", members.Accept.as_view()),
    path("sample/", sample.Sample.as_view()),
    path("schema/", docs.schema, name="schema"),
    path("docs/", docs.docs, name="docs"),
]

urlpatterns = [
    path("healthz", health),
    path("api/v1/", include((version_1, "api"))),
    re_path("^api/", unknown_address),
]

_followed: dict[str, Any] = {
    "api/v1/projects/<str:slug>/events/": EventSocket.as_asgi(view=events.ProjectEvents),
    "api/v1/runs/<uuid:id>/events/": EventSocket.as_asgi(view=events.RunEvents),
}
sockets = [path(route, consumer) for route, consumer in _followed.items()]
