name: codex-matrix check
description: Say what a Codex CLI upgrade does to a project, check its needs, or run its tests on two releases.
inputs:
  version:
    description: The release to check. `pinned` is what the project's package manager would install.
    default: pinned
  needs:
    description: The file that lists what the project relies on. If the default is not there, the source is read instead.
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
    description: The release to compare with, when there is a command or no needs file.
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
    - id: install
      # The job's environment stays as it is, so each step is told where that Python keeps its own library.
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        echo "libraries=$LD_LIBRARY_PATH" >>"$GITHUB_OUTPUT"
        "$PYTHON" -m venv "$RUNNER_TEMP/codex-matrix"
        "$RUNNER_TEMP/codex-matrix/$BIN/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BIN: ${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}
    - id: needs
      run: if [[ $NEEDS == codex-needs.toml && ! -e $NEEDS ]]; then echo "missing=true" >>"$GITHUB_OUTPUT"; fi
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        NEEDS: ${{ inputs.needs }}
    - if: inputs.command == '' && steps.needs.outputs.missing == 'true'
      run: '"$GITHUB_ACTION_PATH/.github/run-impact"'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BIN: ${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        VERSION: ${{ inputs.version }}
        NEWEST: ${{ inputs.newest }}
        RESULTS: ${{ inputs.results }}
        BASE: ${{ github.event.pull_request.base.sha }}
    - if: inputs.command == '' && steps.needs.outputs.missing != 'true'
      run: >-
        "$GITHUB_ACTION_PATH/.github/with-sandbox-if-needed"
        "$RUNNER_TEMP/codex-matrix/$BIN/codex-matrix" check --measure --version="$VERSION" --needs="$NEEDS"
        --results="$RESULTS" --markdown="$GITHUB_STEP_SUMMARY"
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BIN: ${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        VERSION: ${{ inputs.version }}
        NEEDS: ${{ inputs.needs }}
        RESULTS: ${{ inputs.results }}
    - if: inputs.command != ''
      run: '"$GITHUB_ACTION_PATH/.github/enable-sandbox"'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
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
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        VERSION: ${{ inputs.version }}
        NEWEST: ${{ inputs.newest }}
        JUNIT: ${{ inputs.junit }}
        SCRIPT: ${{ inputs.model-script }}
    - if: ${{ !cancelled() && steps.command.outcome != 'skipped' }}
      # A workspace can pin several releases.
      run: |
        bin="$RUNNER_TEMP/codex-matrix/bin"
        names='import json, sys; print(*(release["version"] for release in json.load(sys.stdin)["releases"]))'
        pins=$("$bin/codex-matrix" releases --version="$VERSION" --json | "$bin/python" -c "$names")
        for pin in $pins; do
          "$bin/codex-matrix" diff "$pin" "$NEWEST" --measure --results="$RESULTS" --markdown=- >>"$GITHUB_STEP_SUMMARY"
        done
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        VERSION: ${{ inputs.version }}
        NEWEST: ${{ inputs.newest }}
        RESULTS: ${{ inputs.results }}
