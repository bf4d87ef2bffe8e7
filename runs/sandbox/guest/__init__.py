"""The pytest plugin that runs inside the sandbox, where it is the package `agency_page`."""
