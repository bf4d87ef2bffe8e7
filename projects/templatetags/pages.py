"""The tags and filters that any page can use."""

from datetime import UTC, datetime

from django import template
from django.db.models import Model
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from projects.documents.export import office_format
from projects.http.responses import absolute
from projects.models import Project
from projects.operations.proposals import open_proposal
from projects.pages.common import markup
from projects.pages.common.translation import translated
from projects.text import shorten

register = template.Library()
register.filter(markup.markdown)
register.filter(markup.ticks)
register.filter(shorten)
register.filter(translated)
register.filter(office_format)
register.simple_tag(open_proposal)

_RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5"
_ICONS = {
    "good": f"{_RING}M5.3 8.2l1.9 1.9l3.5-3.9",
    "bad": f"{_RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2",
    "attention": f"{_RING}M8 4.9v3.5M8 11v.1",
    "stopped": f"{_RING}M5.5 8h5",
    "idle": _RING,
    "busy": "M8 1.75a6.25 6.25 0 1 1-6.25 6.25",
    "file": "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5",
    "folder": "M1.75 3h4.25l1.5 1.75h6.75v8.25h-12.5z",
}


def icon_path(name: str) -> str:
    return _ICONS[name]


@register.simple_tag
def icon(name: str) -> SafeString:
    svg = '<svg class="icon {}" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>'
    return format_html(svg, name, _ICONS[name])


@register.filter
def subject(message: str) -> str:
    return message.partition("\n")[0]


@register.filter
def moment(when: datetime | str, style: str = "date") -> SafeString:
    """The page's script puts it into the viewer's time zone."""
    when = timezone.localtime(datetime.fromisoformat(when) if isinstance(when, str) else when)
    text = f"{when:%H:%M:%S}" if style == "clock" else f"{when:%Y-%m-%d %H:%M %Z}"
    stamp = when.astimezone(UTC).isoformat(timespec="seconds")
    return format_html('<time datetime="{}" data-style="{}">{}</time>', stamp, style, text)


@register.simple_tag(takes_context=True)
def clone_address(context: template.RequestContext, project: Project) -> str:
    return absolute(context["request"], f"/git/{project.slug}.git")


@register.simple_tag(takes_context=True)
def form_values(context: template.Context, action: str, row: Model | str = "") -> object:
    """What a form shows: what was typed into it, if it was just refused, or else its row."""
    typed = context.get("typed") or {}
    key = str(row.pk) if isinstance(row, Model) else ""
    return typed if (typed.get("do"), typed.get("id", "")) == (action, key) else row
