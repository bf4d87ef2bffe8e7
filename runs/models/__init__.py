from runs.models.endpoint import Endpoint
from runs.models.push import Push
from runs.models.run import Message, Run
from runs.models.schedule import Schedule
from runs.models.start_key import StartKey
from runs.models.webhook import Webhook, WebhookDelivery
from runs.models.work import Entry, Envelope, Evidence, Task, plan_of

__all__ = [
    "Endpoint",
    "Entry",
    "Envelope",
    "Evidence",
    "Message",
    "Push",
    "Run",
    "Schedule",
    "StartKey",
    "Task",
    "Webhook",
    "WebhookDelivery",
    "plan_of",
]
