from urllib.parse import quote

from django import template
from django.urls import reverse

from projects.previews.entry import page_showing
from runs.pages.scene import Scene

register = template.Library()


@register.filter
def preview_address(scene: Scene) -> str:
    """Where to try the web page that a run made or changed, if it did."""
    page = page_showing(scene.store, scene.draft, (change.file.path for change in scene.changes))
    return page and f"{reverse('run-files', args=[scene.run.pk])}{quote(page)}?preview=1"
