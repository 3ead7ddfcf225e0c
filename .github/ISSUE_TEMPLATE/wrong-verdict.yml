name: A wrong verdict
description: A probe's result on a release is not what you see when you run that release.
labels: [wrong verdict]
body:
  - type: input
    id: probe
    attributes:
      label: Probe
      description: Its id, or the address of its page.
      placeholder: exec-accepts-full-auto
    validations:
      required: true
  - type: input
    id: release
    attributes:
      label: Release of Codex, and your system
      placeholder: codex-cli 0.158.0 on Ubuntu 24.04, x86-64
    validations:
      required: true
  - type: textarea
    id: seen
    attributes:
      label: What you did, and what happened
      description: Give the exact commands and settings. Leave out your tokens.
    validations:
      required: true
  - type: textarea
    id: rerun
    attributes:
      label: The probe on your machine
      description: If you have Linux, paste the output of `codex-matrix probe --probe ID --version VERSION --markdown`.
