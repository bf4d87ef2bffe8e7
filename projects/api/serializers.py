from typing import Any

from rest_framework import serializers

from projects.api.budget import BudgetField, ShownBudget
from projects.api.shapes import Input, Output, Text
from projects.models import Check, Memory, Project, Revision, Rule


class Origin(Input):
    project = Text(help_text="The slug of a project that you can read.")
    revision = Text(required=False, allow_null=True, help_text="A commit. Default: its head.")


class NewProject(Input):
    name = Text()
    start_from = Origin(required=False, help_text="Begin with the files of this revision.")
    secret_slug = serializers.BooleanField(
        required=False, help_text="Give the slug a random ending, even if the name is free."
    )


class ProjectSettings(Input):
    name = Text()
    web_access = serializers.BooleanField(help_text="Whether roles may search and fetch.")
    approve_plan = serializers.BooleanField()
    approve_result = serializers.ChoiceField(Project.ResultApproval.choices)
    budget = BudgetField(help_text="For each run that is given none.")


class NewCheck(Input):
    command = Text()
    expect = Text(required=False, allow_null=True)
    seconds = serializers.IntegerField(required=False, allow_null=True)


class Words(Input):
    text = Text()


class ProjectSerializer(Output):
    budget = ShownBudget(help_text="For each run that is given none.")

    class Meta:
        model = Project
        fields = [
            "slug",
            "name",
            "head",
            "approve_plan",
            "approve_result",
            "web_access",
            "budget",
            "archived",
            "for_administrators",
            "created_at",
        ]


class RevisionSerializer(Output):
    class Meta:
        model = Revision
        fields = ["commit", "message", "author", "run_id", "created_at"]


class CheckSerializer(Output):
    class Meta:
        model = Check
        fields = ["id", "command", "expect", "seconds", "by_person", "run_id", "updated_at"]


class RuleSerializer(Output):
    class Meta:
        model = Rule
        fields = ["id", "text", "run_id", "created_at"]


class MemorySerializer(Output):
    class Meta:
        model = Memory
        fields = ["id", "role", "text", "accepted", "run_id", "created_at"]


class FileSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    kind = serializers.ChoiceField(["file", "executable", "link"])
    blob = serializers.CharField(help_text="Git's id of its bytes.")


class SavedFileSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    revision = serializers.CharField(help_text="The head, which now holds the file.")


class ChangeSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    status = serializers.ChoiceField(["added", "changed", "deleted"])


class DiffSerializer(ChangeSerializer):
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    lines = serializers.ListField(
        child=serializers.CharField(), help_text="Unified hunks, without line ends."
    )
    note = serializers.SerializerMethodField(help_text="Why there are no lines.")

    def get_note(self, diff: Any) -> str | None:
        return diff.note or None
