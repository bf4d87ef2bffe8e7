"""The endpoint that plays the sample's replies back."""

import asyncio
import json
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from django.conf import settings

from runs.llm.exchange import Ask, Completion, ModelError, Usage
from runs.protocol.steps import Call, Prompt, Reply


@cache
def recording() -> dict[str, list[dict[str, Any]]]:
    """Each request's scenes. A scene is one envelope: a role, a cue, and its replies."""
    text = Path(__file__).with_name("sample.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


async def complete(ask: Ask) -> Completion:
    prompt = next(step for step in ask.steps if isinstance(step, Prompt))
    turn = sum(isinstance(step, Reply) for step in ask.steps)
    scenes = (
        scene["replies"]
        for request, scenes in recording().items()
        for scene in scenes
        if f"## Request\n{request}" in prompt.user
        and scene["role"] == ask.role
        and scene.get("cue", "") in prompt.user
    )
    replies: list[list[dict[str, Any]]] = next(scenes, [])
    if turn >= len(replies):
        raise ModelError("The recording has no reply for this step.", retry=False)
    await asyncio.sleep(settings.AGENCY_SAMPLE_PAUSE)
    calls = [
        Call(id=f"c{turn}-{number}", name=name, arguments=json.dumps(arguments))
        for number, call in enumerate(replies[turn])
        for name, arguments in call.items()
    ]
    sent = json.dumps([ask.tools, *(step.model_dump(exclude={"tree"}) for step in ask.steps)])
    usage = Usage.estimate(len(sent), sum(len(call.arguments) for call in calls))
    return Completion(Reply(calls=calls), usage)
