"""What an upgrade does to one project or one person: from what their files mention, to findings."""
