from typing import Any

from rest_framework import serializers

from projects.api.budget import BudgetField, ShownBudget
from projects.api.shapes import Input, Output, Text
from projects.models import Check, Memory, Project, Revision, Rule


class NewProject(Input):
    name = Text()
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
