"""The site: settings, URLs, the command line and the embedded database."""

import sys

# Here, because the command line's own imports need Unix.
if sys.platform != "linux":
    sys.exit(
        "Agency runs only on Linux, because its sandbox does. On macOS or Windows, run "
        "`docker compose up` in its source folder, or use WSL 2. See docs/install.md."
    )
