name: Site

on:
  push:
    branches: [main]
    paths: [site/**, matrix/report/**, matrix/analysis/**, matrix/results/**]
  workflow_dispatch:

permissions: {}

jobs:
  deploy:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    concurrency: pages
    permissions:
      contents: read
      pages: write # deploy the site
      id-token: write # prove to Pages where the deployment came from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }} # the newest results, whichever run gets here last
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: pages
        uses: actions/configure-pages@45bfe0192ca1faeb007ade9deae92b16b8254a0d # v6.0.0
      - run: codex-matrix site --out _site --base-url "$BASE_URL" --source-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
