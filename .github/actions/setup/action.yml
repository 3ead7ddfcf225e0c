name: Set up codex-matrix
description: Install the checkout's codex-matrix, and bubblewrap if probes are to run.
inputs:
  sandbox:
    description: Whether probes will run in this job.
    default: "false"
runs:
  using: composite
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
    - run: python -m pip install --quiet --editable .
      shell: bash
    - if: inputs.sandbox == 'true'
      run: .github/enable-sandbox
      shell: bash
