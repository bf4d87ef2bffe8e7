"""What the pages, the API and the git remote all need of HTTP."""
