"""Who may use each route. `test_every_route` fails on any that is not listed here."""

from django.urls import get_resolver

_OPERATIONS = {
    "any token": "get_me list_projects",
    "own account": """
        create_project start_sample accept_invitation change_password
        list_tokens create_token revoke_token""",
    "viewer": """
        get_project get_archive list_files get_file list_revisions get_upstream get_usage
        list_checks get_check get_proposed_check get_environment list_rules get_rule
        list_memories get_memory list_members list_schedules get_schedule list_sources get_source
        list_project_events export_project_events verify_project_events
        list_project_roles get_project_role export_project_role
        list_runs get_run list_calls get_diff list_envelopes get_envelope list_run_events
        list_evidence get_screenshot list_draft_files get_draft_file list_messages
        get_patch get_push compare_revisions get_preview get_draft_preview""",
    "editor": """
        put_file delete_file upload_archive upload_files restore_revision pull_upstream
        add_check update_check delete_check
        propose_check accept_proposed_check decline_proposed_check
        add_rule update_rule delete_rule update_memory delete_memory add_schedule delete_schedule
        start_run cancel_run approve_run adopt_draft set_budget send_message retry_push""",
    "owner": """
        update_project set_archived delete_project update_environment
        set_upstream remove_upstream reset_to_upstream consent_to_push
        add_member update_member remove_member remove_administrators
        list_invitations invite_to_project revoke_invitation
        add_project_role update_project_role delete_project_role import_project_role
        list_webhooks add_webhook get_webhook update_webhook delete_webhook
        list_deliveries resend_delivery""",
    "administrator": """
        list_endpoints add_endpoint get_endpoint update_endpoint delete_endpoint test_endpoint
        list_models list_roles add_role get_role update_role delete_role export_role import_role
        list_site_events export_site_events verify_site_events get_web_settings update_web_settings
        list_users update_user offer_password_reset
        list_site_links invite_to_site revoke_site_link""",
}
# By the operation's id in the schema.
API = {name: need for need, names in _OPERATIONS.items() for name in names.split()}

_P, _R = "projects/<str:slug>/", "runs/<uuid:run_id>/"
_CHECKS = "save=add_check delete=delete_check"
_ENDPOINT = "save=update_endpoint delete=delete_endpoint"
# Who may read a page, and for each of its forms the operation of the API that does the same.
PAGES = {
    "": ("own account", "create=create_project sample=start_sample"),
    "account/": ("own account", "password=change_password token=create_token revoke=revoke_token"),
    "users/": (
        "administrator",
        """promote=update_user demote=update_user deactivate=update_user reactivate=update_user
        reset=offer_password_reset invite=invite_to_site revoke=revoke_site_link""",
    ),
    "audit/": ("administrator", ""),
    "roles/": ("administrator", "save=add_role import=import_role delete=delete_role"),
    "web/": ("administrator", "hosts=update_web_settings search=update_web_settings"),
    "endpoints/": (
        "administrator",
        """test=test_endpoint default=update_endpoint
        lighter=update_endpoint not_lighter=update_endpoint""",
    ),
    "endpoints/new/": ("administrator", _ENDPOINT),
    "endpoints/<int:endpoint_id>/": ("administrator", _ENDPOINT),
    _P: ("viewer", "request=start_run"),
    _P + "upload/": ("viewer", "upload=upload_files"),
    _P + "upstream/": (
        "viewer",
        "save=set_upstream remove=remove_upstream pull=pull_upstream reset=reset_to_upstream",
    ),
    _P + "history/<str:commit>/": ("viewer", "restore=restore_revision fork=create_project"),
    _P + "new/": ("viewer", "save=put_file"),
    _P + "edit/<path:path>": ("viewer", "save=put_file delete=delete_file"),
    _P + "checks/": ("viewer", _CHECKS),
    _P + "checks/proposed/": (
        "viewer",
        f"""{_CHECKS} propose=propose_check
        accept=accept_proposed_check decline=decline_proposed_check""",
    ),
    _P + "environment/": (
        "viewer",
        "set=update_environment remove=update_environment setup=update_environment",
    ),
    _P + "rules/": (
        "viewer",
        """save_rule=add_rule delete_rule=delete_rule
        save_memory=update_memory delete_memory=delete_memory""",
    ),
    _P + "roles/": (
        "viewer",
        "save=add_project_role import=import_project_role delete=delete_project_role",
    ),
    _P + "schedules/": ("viewer", "add=add_schedule delete=delete_schedule"),
    _P + "webhooks/": ("owner", "add=add_webhook"),
    _P + "webhooks/<int:webhook_id>/": (
        "owner",
        "save=update_webhook delete=delete_webhook resend=resend_delivery",
    ),
    _P + "members/": (
        "viewer",
        """add=add_member change=update_member remove=remove_member invite=invite_to_project
        revoke=revoke_invitation remove_administrators=remove_administrators""",
    ),
    _P + "settings/": ("viewer", "save=update_project"),
    _P + "settings/retire/": (
        "viewer",
        "archive=set_archived unarchive=set_archived delete=delete_project",
    ),
    _R: (
        "viewer",
        """message=send_message approve=approve_run budget=set_budget cancel=cancel_run
        adopt=adopt_draft change=start_run continue=start_run
        retry_push=retry_push consent_to_push=consent_to_push""",
    ),
    **dict.fromkeys(
        [
            *(_P + end for end in ["files/", "files/<path:path>", "zip/", "history/"]),
            *(_P + end for end in ["sources/<int:source_id>/", "usage/", "audit/"]),
            *(_R + end for end in ["progress/", "patch/", "changes/", "bill/", "controls/"]),
            *(_R + end for end in ["files/", "files/<path:path>", "envelopes/<int:envelope_id>/"]),
            *(_P + end for end in ["search/", "compare/"]),
            *(_R + end for end in ["work/", "envelopes/", "checks/", "checks/earlier/"]),
            _R + "evidence/<int:evidence_id>/screenshot/",
        ],
        ("viewer", ""),
    ),
}

# With what a stranger gets. The links are opened with a wrong code.
OPEN = {
    "healthz": 200,
    "api/v1/schema/": 200,
    "api/v1/docs/": 200,
    "sign-in/": 200,
    "sign-out/": 405,
    "language/": 302,
    "setup/<str:code>/": 404,
    "join/<str:code>/": 404,
    "reset/<str:code>/": 404,
    "preview/<str:key>/": 403,
    "preview/<str:key>/<path:path>": 403,
    "^api/": 404,
}

GIT_ROUTE = r"^git/(?P<slug>[^/]+)\.git(?:/(?P<action>.*))?$"
GIT = {"git-upload-pack": "viewer", "git-receive-pack": "editor"}

API_SOCKETS = ["api/v1/projects/<str:slug>/events/", "api/v1/runs/<uuid:id>/events/"]
PAGE_SOCKETS = {
    "live/": "own account",
    _P + "live/": "viewer",
    _R + "live/": "viewer",
    "<path:anything>": "nobody",
    "": "nobody",
}


def all_routes(patterns=None, start=""):
    for each in patterns or get_resolver().url_patterns:
        if hasattr(each, "url_patterns"):
            yield from all_routes(each.url_patterns, start + str(each.pattern))
        else:
            yield start + str(each.pattern), getattr(each.callback, "view_class", None)
