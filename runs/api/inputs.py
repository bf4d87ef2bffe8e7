"""What a program sends to start a run, to change its budget, or to filter the list."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from projects.api.common.budget import BudgetField
from projects.api.common.filters import AnyOf, Filters
from projects.api.common.shapes import Input, Text
from runs.models import Run
from runs.protocol.endings import Reason


class Command(Input):
    command = Text()
    expect = Text(required=False, allow_null=True)


_COMMAND_SCHEMA = {
    "type": "object",
    "properties": {"command": {"type": "string"}, "expect": {"type": "string", "nullable": True}},
    "required": ["command"],
    "additionalProperties": False,
}


@extend_schema_field({"oneOf": [{"type": "string"}, _COMMAND_SCHEMA]})
class CommandField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str | dict):
            raise serializers.ValidationError("A check is a command, or {command, expect?}.")
        return Command().run_validation({"command": data} if isinstance(data, str) else data)


class NewRun(Input):
    request = Text(
        required=False, help_text="Needed, unless the run continues one or has intent and payload."
    )
    checks = serializers.ListField(
        child=CommandField(), required=False, help_text="They bind this run's result only."
    )
    intent = Text(required=False, allow_null=True, help_text="Skips the scheduler.")
    payload = serializers.DictField(required=False, allow_null=True, help_text="For the roles.")
    budget = BudgetField(required=False, allow_null=True, help_text="By default, the project's.")
    attachments = serializers.ListField(
        child=Text(), required=False, help_text="Files that are already under `inputs/`."
    )
    schema = serializers.DictField(
        required=False, allow_null=True, help_text="A JSON Schema for the delivered data."
    )
    unattended = serializers.BooleanField(required=False, help_text="Never wait for a person.")
    continues = serializers.UUIDField(
        required=False, allow_null=True, help_text="A failed or cancelled run to carry on from."
    )
    metadata = serializers.DictField(
        required=False, allow_null=True, help_text="Yours. It is returned, and no role sees it."
    )


class NewRunWithFiles(Input):
    run = Text(help_text="The run's fields, as JSON.")
    attachments = serializers.ListField(child=serializers.FileField(), required=False)


class Approval(Input):
    wait_id = serializers.IntegerField(
        required=False, help_text="As you read it. If the run has moved on, nothing is approved."
    )


class RunFilters(Filters):
    status = AnyOf(Run.Status.values)
    waiting_for = AnyOf(Run.WaitingFor.values)
    reason_code = AnyOf([reason.value for reason in Reason])
    assurance = AnyOf(["verified", "reviewed"])
    author = serializers.CharField()
    schedule = serializers.IntegerField(min_value=1, max_value=2**63 - 1, help_text="Its id.")
    since = serializers.DateTimeField(source="created_at__gte", help_text="Asked then or later.")
    until = serializers.DateTimeField(source="created_at__lte", help_text="Asked then or earlier.")


class NewBudget(Input):
    budget = BudgetField(help_text="The new total, with what is spent.")
