name: Matrix

on:
  schedule:
    - cron: "23 * * * *"
  workflow_dispatch:
    inputs:
      version:
        description: A version or range. Leave it empty for all that are due.
      probe:
        description: Probe ids, globs or areas. Leave it empty for all.
      force:
        description: Also run cells that are up to date, or were given up on.
        type: boolean

permissions: {}

concurrency:
  group: matrix
  cancel-in-progress: false

env:
  PROBE: ${{ inputs.probe }}
  FORCE: ${{ inputs.force && 'yes' || '' }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
      commit: ${{ steps.checkout.outputs.commit }}
    steps:
      - id: checkout
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }} # a run that had to queue must see the results of the one before it
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: plan
        run: codex-matrix plan --version "$VERSION" --probe "$PROBE" ${FORCE:+--force} --github-output "$GITHUB_OUTPUT"
        env:
          VERSION: ${{ inputs.version }}

  shard:
    name: shard ${{ matrix.shard.name }}
    needs: plan
    if: needs.plan.outputs.shards != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ needs.plan.outputs.commit }}
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: true
      - run: codex-matrix doctor
      - run: >-
          codex-matrix sweep --version "$VERSIONS" --probe "$PROBE" ${FORCE:+--force} --budget 100m --shard-out shard
          --expect-errors-before 0.36.0
        env:
          VERSIONS: ${{ matrix.shard.versions }}
      - if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: shard-${{ matrix.shard.name }}
          path: shard
          overwrite: true
          retention-days: 7

  # This job can write, so it only reads JSON: it imports no probe and runs no release.
  publish:
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' && needs.plan.outputs.shards != '[]' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write # commit the results
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
          persist-credentials: true # for the push
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: shards
      - run: codex-matrix merge shards --summary "$GITHUB_STEP_SUMMARY"
      # A damaged shard turns the run red, and what was sound is published all the same.
      - if: ${{ !cancelled() }}
        run: .github/commit-results

  # Pages names a deployment after the commit that began its run, and may never serve a second one of that name
  # (actions/deploy-pages#383). So the site gets a run of its own, which begins at the commit with the new results.
  deploy:
    needs: publish
    if: ${{ !cancelled() && needs.publish.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write # start the Site workflow, which a push with this token does not
    steps:
      - run: gh workflow run site.yml --repo "$GITHUB_REPOSITORY" --ref "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
