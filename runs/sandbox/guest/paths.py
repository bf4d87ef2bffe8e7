"""Every Python start loads this where a project has packages. They go ahead of the sandbox's."""

import os
import site
import sys

_ours = os.path.dirname(os.path.dirname(__file__))  # noqa: PTH120 (pathlib is slow to import)
_before = list(sys.path)
for _folder in ("/opt/project/own", "/opt/project/python"):
    site.addsitedir(_folder)
_added = [folder for folder in sys.path if folder not in _before]
_place = _before.index(_ours)
sys.path[:] = [*_before[:_place], *_added, *_before[_place:]]
