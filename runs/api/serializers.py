"""How a run and its messages read."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from projects.api.common.budget import ShownBudget
from projects.api.common.shapes import Output
from projects.api.history import ChangeSerializer
from projects.http.responses import absolute
from projects.workspace.diff import diff
from projects.workspace.store import Store
from runs.billing.bill import bill_of, bills
from runs.models import Message, Run, Task
from runs.protocol.proof import Proof
from runs.state.drafts import draft_of


def _strings(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class UsageSerializer(serializers.Serializer[Any]):
    calls = serializers.IntegerField(help_text="Failed ones included.")
    failed_calls = serializers.IntegerField()
    tokens = serializers.IntegerField(help_text="Input plus output.")
    input_tokens = serializers.IntegerField(help_text="Cached ones included.")
    cached_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    seconds = serializers.FloatField(help_text="Spent in model calls.")
    estimated = serializers.BooleanField(help_text="The model reported no usage for some call.")
    usd = serializers.FloatField(allow_null=True, help_text="Null if any call's price is unknown.")
    known_usd = serializers.FloatField(allow_null=True, help_text="Of the calls with a price.")
    unpriced_calls = serializers.IntegerField()


class BillSerializer(UsageSerializer):
    by_role = serializers.DictField(child=UsageSerializer())


class RequestCheckSerializer(serializers.Serializer[Any]):
    command = serializers.CharField()
    expect = serializers.SerializerMethodField()

    def get_expect(self, check: dict[str, str]) -> str | None:
        return check["expect"] or None


class TaskSerializer(Output):
    id = serializers.IntegerField(source="number")
    depends_on = serializers.ListField(child=serializers.IntegerField())

    class Meta:
        model = Task
        fields = [
            *("id", "intent", "goal", "depends_on", "reviews", "refactor"),
            *("status", "attempt", "reworks", "findings", "handoff"),
        ]


class RunsSerializer(serializers.ListSerializer[Any]):
    """Fetches the whole page's bills in one query."""

    def to_representation(self, data: Any) -> list[Any]:
        self.bills = bills(run.pk for run in data)
        return super().to_representation(data)


class RunSerializer(Output):
    project = serializers.CharField(source="project.slug")
    checks = RequestCheckSerializer(many=True)
    metadata = serializers.DictField()
    continues = serializers.UUIDField(source="continues_id", allow_null=True)
    schedule = serializers.IntegerField(source="schedule_id", allow_null=True)
    assurance = serializers.ChoiceField(["verified", "reviewed"], allow_null=True)
    wait_id = serializers.IntegerField(allow_null=True, help_text="Names what it waits with now.")
    not_proven = _strings(source="proven.not_proven")
    warnings = _strings(source="proven.warnings")
    provisional = serializers.CharField(
        source="unreviewed", allow_null=True, help_text="The draft's summary, not yet reviewed."
    )
    attachments = _strings()
    proof = serializers.SerializerMethodField()
    budget = ShownBudget()
    bill = serializers.SerializerMethodField()
    tasks = TaskSerializer(many=True)
    recorded = serializers.BooleanField(source="endpoint.recorded", help_text="It is the sample.")
    url = serializers.SerializerMethodField(help_text="Its page.")

    class Meta:
        model = Run
        list_serializer_class = RunsSerializer
        fields = [
            *("id", "number", "project", "author", "request", "checks", "intent", "unattended"),
            *("continues", "schedule", "metadata", "status", "waiting_for", "question"),
            *("assurance", "not_proven", "reason_code", "reason", "warnings", "reply", "revision"),
            *("wait_id", "provisional", "attachments"),
            *("budget", "bill", "proof", "tasks", "recorded", "adopted_by", "url"),
            *("upstream_warning", "created_at", "started_at", "ended_at"),
        ]

    @extend_schema_field(serializers.DictField(allow_null=True))
    def get_proof(self, run: Run) -> dict[str, Any] | None:
        if not run.proof:  # An empty `Proof` would read as one with nothing unproven.
            return None
        return _with_nulls(run.proven)

    @extend_schema_field(BillSerializer)
    def get_bill(self, run: Run) -> Any:
        page = self.parent
        bill = page.bills[run.pk] if isinstance(page, RunsSerializer) else bill_of(run.pk)
        return _BILL.to_representation(bill)

    def get_url(self, run: Run) -> str:
        return absolute(self.context.get("request"), run.get_absolute_url())


_BILL = BillSerializer()  # One for all runs: building a serializer costs more than using it.


def _with_nulls(proof: Proof) -> dict[str, Any]:
    def plain(item: Any) -> Any:
        return {k: None if v == "" else v for k, v in item.items()} if type(item) is dict else item

    return {name: list(map(plain, items)) for name, items in proof.model_dump().items()}


class RunDetailSerializer(RunSerializer):
    payload = serializers.DictField(source="inputs")
    files = serializers.SerializerMethodField(help_text="What the run has changed so far.")

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "payload", "files"]

    @extend_schema_field(ChangeSerializer(many=True))
    def get_files(self, run: Run) -> list[dict[str, str]]:
        store = Store(run.project_id)
        files = diff(store, run.base, draft_of(run, store))
        return [{"path": file.path, "status": file.status} for file in files]


class MessageSerializer(Output):
    class Meta:
        model = Message
        fields = ["id", "author", "text", "question", "created_at"]
