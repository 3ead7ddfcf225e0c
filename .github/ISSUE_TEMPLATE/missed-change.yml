name: A missed change
description: An upgrade of Codex broke something, and `diff` does not report it or grades it too lightly.
labels: [missed change]
body:
  - type: input
    id: releases
    attributes:
      label: The last release that worked, and the first that did not
      placeholder: 0.146.1 and 0.147.0
    validations:
      required: true
  - type: textarea
    id: broke
    attributes:
      label: What broke
      description: Say how you use Codex and what you saw, with a command that shows it if you have one. Leave out your tokens.
    validations:
      required: true
  - type: textarea
    id: diff
    attributes:
      label: What diff says
      description: Paste any part of `codex-matrix diff OLD NEW --all` that comes close.
      render: text
  - type: input
    id: report
    attributes:
      label: A public report of it, if there is one
