from django import template

from projects.operations.proposals import open_proposal

register = template.Library()
register.simple_tag(open_proposal)
