"""Keeping the catalogues in `agency/locale` complete: `make translations`."""
