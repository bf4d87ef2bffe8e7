from runs.models.endpoint import Endpoint
from runs.models.run import Message, Run, Schedule
from runs.models.work import Entry, Envelope, Evidence, Task

__all__ = ["Endpoint", "Entry", "Envelope", "Evidence", "Message", "Run", "Schedule", "Task"]
