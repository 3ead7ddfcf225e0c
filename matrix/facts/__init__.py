"""What a fact about a release is called, and what each kind of fact means. Nothing here knows any results."""
