"""Each event as one sentence, for the terminal and, in the reader's language, for pages."""
