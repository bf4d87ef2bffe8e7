"""The site's own settings."""

from django.db import models

from projects.models.trail import Trail


class Site(Trail):
    """One row of site-wide settings. `key_digest` lets a process tell whether its key is right."""

    key_digest = models.CharField(max_length=64)
    search_provider = models.CharField(max_length=20, blank=True)
    search_url = models.CharField(max_length=500, blank=True)
    sealed_search_key = models.TextField(blank=True)
    allowed_hosts = models.JSONField(default=list, help_text="Private hosts that may be reached.")
    is_set_up = models.BooleanField(default=False, help_text="The set-up link is gone for good.")
