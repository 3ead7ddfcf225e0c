name: codex-matrix check
description: Check a project's pinned Codex CLI release against its needs, or run its tests on that and the newest.
inputs:
  version:
    description: The release to check. `pinned` is what the project's package manager would install.
    default: pinned
  needs:
    description: The file that lists what the project relies on.
    default: codex-needs.toml
  results:
    description: The URL of a published site. By default, the results that come with this action.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  command:
    description: A shell command, such as `npm test`, to run on `version` and on `newest` in place of checking needs.
    default: ""
  newest:
    description: The release to compare with, when there is a command.
    default: latest
  junit:
    description: The JUnit report that the command writes.
    default: ""
  model-script:
    description: A file of replies for the fake model.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        update-environment: false
    - run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/codex-matrix"
        "$RUNNER_TEMP/codex-matrix/$BIN/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BIN: ${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}
    - if: inputs.command == ''
      run: >-
        "$GITHUB_ACTION_PATH/.github/with-sandbox-if-needed"
        "$RUNNER_TEMP/codex-matrix/$BIN/codex-matrix" check --measure --version="$VERSION" --needs="$NEEDS"
        --results="$RESULTS" --markdown="$GITHUB_STEP_SUMMARY"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BIN: ${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}
        VERSION: ${{ inputs.version }}
        NEEDS: ${{ inputs.needs }}
        RESULTS: ${{ inputs.results }}
    - if: inputs.command != ''
      run: '"$GITHUB_ACTION_PATH/.github/enable-sandbox"'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
    - id: command
      if: inputs.command != ''
      run: >-
        "$RUNNER_TEMP/codex-matrix/bin/codex-matrix" bisect --project=. --fake-model --strict --timeout=30m
        --version="$VERSION" --version="$NEWEST" ${JUNIT:+"--junit=$JUNIT"} ${SCRIPT:+"--model-script=$SCRIPT"}
        --markdown=- -- bash -ec "$COMMAND" >>"$GITHUB_STEP_SUMMARY"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        VERSION: ${{ inputs.version }}
        NEWEST: ${{ inputs.newest }}
        JUNIT: ${{ inputs.junit }}
        SCRIPT: ${{ inputs.model-script }}
    - if: ${{ !cancelled() && steps.command.outcome != 'skipped' }}
      run: >-
        "$RUNNER_TEMP/codex-matrix/bin/codex-matrix" diff "$VERSION" "$NEWEST" --measure --results="$RESULTS"
        --markdown=- >>"$GITHUB_STEP_SUMMARY"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        VERSION: ${{ inputs.version }}
        NEWEST: ${{ inputs.newest }}
        RESULTS: ${{ inputs.results }}
