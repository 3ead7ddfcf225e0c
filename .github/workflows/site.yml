name: Site

on:
  push:
    branches: [main]
    paths: [site/**, matrix/report/**, matrix/results/**]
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
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: deploy
        uses: ./.github/actions/deploy
