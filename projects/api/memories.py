"""What each role concluded in a project's earlier runs."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.api.common.base import ProjectView
from projects.api.common.filters import ByRun
from projects.api.common.schema import operation
from projects.api.common.shapes import Output, Words
from projects.models import Memory
from projects.operations.memories import delete_memory, edit_memory
from projects.operations.rows import get_row


class MemorySerializer(Output):
    class Meta:
        model = Memory
        fields = ["id", "role", "text", "accepted", "run_id", "created_at"]


class MemoryFilters(ByRun):
    role = serializers.CharField()


class Memories(ProjectView):
    serializer_class = MemorySerializer
    filters = MemoryFilters

    @operation("list_memories", gives=MemorySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """What each role concluded in each run, oldest first."""
        return self.page(self.project.memories.order_by("id"))


class OneMemory(ProjectView):
    serializer_class = MemorySerializer

    @operation("get_memory", gives=MemorySerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """One memory."""
        return self.one(get_row(self.project.memories.all(), id))

    @operation("update_memory", Words, MemorySerializer)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Reword a memory."""
        return self.one(edit_memory(self.actor, self.project, id, **self.body(Words)))

    @operation("delete_memory", status=204)
    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Make the role forget it."""
        delete_memory(self.actor, self.project, id)
        return Response(status=204)
