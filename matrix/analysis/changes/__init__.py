"""From two releases' facts to graded changes: deltas, then rules, then causes, then wording."""
