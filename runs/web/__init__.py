"""Reading and searching the web. Every failure is a `Refusal` that gives the real cause."""
