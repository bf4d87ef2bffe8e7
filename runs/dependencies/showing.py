"""Where installed packages appear in the sandbox."""

import re

from runs.dependencies.cache import Installed
from runs.sandbox import Provisions
from runs.sandbox.layout import ENVIRONMENT
from runs.sandbox.python import OWN_PACKAGE, PACKAGES

# Above the workspace, where Node looks by itself. A mount inside the workspace would follow
# whatever link a command had left in its place.
_NODE_MODULES = "/node_modules"
# For scripts that name ./node_modules, and tools that keep a cache in it.
_LINK_MODULES = (
    "{ mkdir -p node_modules && "
    f"ln -sf -t node_modules {_NODE_MODULES}/* {_NODE_MODULES}/.bin; }} 2>/dev/null"
)
_TOO_OLD_FOR_OUR_PLUGIN = re.compile(r"pytest==[0-6]\.|pluggy==(0|1\.[01])\.")


def provisions_for(own: dict[str, str], packages: dict[str, Installed]) -> Provisions:
    """`packages` are by their language."""
    provisions = Provisions(files=own)
    if python := packages.get("Python"):
        provisions.folders[PACKAGES] = python.folder
        if any(map(_TOO_OLD_FOR_OUR_PLUGIN.match, python.versions)):
            provisions.preamble.append("unset PYTEST_PLUGINS")
    if node := packages.get("Node"):
        provisions.folders[_NODE_MODULES] = node.folder
        provisions.preamble.append(_LINK_MODULES)
    if own or packages:
        # The sandbox's `pytest` comes first, and starts the project's own version if it has one.
        ours, system = ENVIRONMENT["PATH"].split(":", 1)
        folders = [ours, f"{OWN_PACKAGE}/bin", f"{PACKAGES}/bin", f"{_NODE_MODULES}/.bin", system]
        provisions.variables = {"PATH": ":".join(folders), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": ""}
    return provisions
