"""Starting, reading and steering runs."""

from typing import Any
from uuid import UUID

from django.core.exceptions import SuspiciousOperation
from django.http import QueryDict
from django.http.multipartparser import MultiPartParserError
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from projects.access import Actor
from projects.api.common.base import ProjectView, View
from projects.api.common.paging import wait_parameter
from projects.api.common.schema import operation
from projects.api.common.shapes import Words
from projects.errors import NotFound, Refusal
from projects.http.bodies import parse_object
from runs.api.inputs import Approval, NewBudget, NewRun, NewRunWithFiles, RunFilters
from runs.api.serializers import MessageSerializer, RunDetailSerializer, RunSerializer
from runs.models import Run
from runs.operations.attachments import Upload, uploaded
from runs.operations.budget import set_budget
from runs.operations.start import start_run
from runs.operations.steering import adopt_draft, approve_run, cancel_run, get_run, send_message
from runs.search import matching, search_terms

_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="Your own name for this start. A retry with it gets the same run.",
)
_SEARCH = OpenApiParameter("q", description="Words that its request or result must all hold.")
_WAIT = wait_parameter("the run has ended, or waits for a person")


class RunView(View):
    """An address under `runs/{id}/`. An outsider is turned away before anything is read."""

    serializer_class: Any = RunDetailSerializer
    run: Run

    def admit(self, **route: Any) -> None:
        self.run = get_run(self.actor, route["id"])
        self.admit_to(self.run.project)


class Runs(ProjectView):
    filters = RunFilters

    def get_serializer_class(self) -> type[RunSerializer]:
        return RunDetailSerializer if self.request.method == "POST" else RunSerializer

    @operation("list_runs", gives=RunSerializer(many=True), parameters=[_SEARCH])
    def get(self, request: Request, slug: str) -> Response:
        """The project's runs, newest first."""
        runs = self.project.runs.select_related("endpoint").prefetch_related("tasks")
        runs = matching(runs, search_terms(request.query_params.get(_SEARCH.name, "")))
        return self.page(runs.defer("inputs", "earlier").order_by("-number"))

    @operation(
        "start_run",
        {"application/json": NewRun, "multipart/form-data": NewRunWithFiles},
        RunDetailSerializer,
        201,
        parameters=[_KEY],
    )
    def post(self, request: Request, slug: str) -> Response:
        """Start a run. It is queued while the project has another."""
        multipart = request.content_type.startswith("multipart/form-data")
        fields, files = _form(request) if multipart else (self.body(NewRun), [])
        fields["attachments"] = [*((name, None) for name in fields.get("attachments", ())), *files]
        if earlier := fields.get("continues"):
            try:
                fields["continues"] = get_run(self.actor, earlier)
            except NotFound:
                raise Refusal("The run named in `continues` does not exist.") from None
        key = request.headers.get(_KEY.name)
        return self.one(start_run(self.actor, self.project, key=key, **fields), 201)


def _form(request: Request) -> tuple[dict[str, Any], list[Upload]]:
    try:
        texts, files = request._request.POST, request._request.FILES
    except (MultiPartParserError, SuspiciousOperation) as error:
        raise Refusal(f"The form cannot be read: {error}") from None
    if list(texts) != ["run"] or set(files) - {"attachments"}:
        raise Refusal("The form takes the field `run`, as JSON, and files named `attachments`.")
    fields = NewRun().run_validation(parse_object(str(texts["run"]).encode(), "field `run`"))
    return dict(fields), uploaded(files.getlist("attachments"))


class OneRun(RunView):
    follows_steps = False

    @staticmethod
    def is_ready(actor: Actor, query: QueryDict, id: UUID) -> tuple[int, bool]:
        run = get_run(actor, id)
        return run.project_id, run.ended or run.status == Run.Status.WAITING

    @operation("get_run", gives=RunDetailSerializer, parameters=[_WAIT])
    def get(self, request: Request, id: UUID) -> Response:
        """Where a run stands, or how it ended."""
        return self.one(self.run)


class Cancel(RunView):
    @operation("cancel_run", gives=RunDetailSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Stop a run. Its draft is kept."""
        self.body()
        return self.one(cancel_run(self.actor, self.run))


class Approve(RunView):
    @operation("approve_run", Approval, RunDetailSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Approve the plan or the result that the run waits with."""
        return self.one(approve_run(self.actor, self.run, **self.body(Approval)))


class Adopt(RunView):
    @operation("adopt_draft", gives=RunDetailSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Make the draft of a failed or cancelled run the head, on your own authority."""
        self.body()
        return self.one(adopt_draft(self.actor, self.run))


class RunBudget(RunView):
    @operation("set_budget", NewBudget, RunDetailSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Change the budget of a run that has not ended. If it waits for that, it goes on."""
        return self.one(set_budget(self.actor, self.run, **self.body(NewBudget)))


class Messages(RunView):
    serializer_class = MessageSerializer

    @operation("list_messages", gives=MessageSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        """What people have said to the run, oldest first."""
        return self.page(self.run.messages.order_by("id"))

    @operation("send_message", Words, MessageSerializer, 201)
    def post(self, request: Request, id: UUID) -> Response:
        """Answer the run's question, send its plan or result back, or speak to it as it works."""
        return self.one(send_message(self.actor, self.run, **self.body(Words)), 201)
