"""The forms that an answer takes: terminal, Markdown, JSON and progress."""
