from django import template

from projects.http.responses import absolute
from projects.models import Project

register = template.Library()


@register.simple_tag(takes_context=True)
def clone_address(context: template.RequestContext, project: Project) -> str:
    return absolute(context["request"], f"/git/{project.slug}.git")
