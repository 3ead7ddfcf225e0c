name: Deploy the site
description: Render the checkout's results and deploy them to GitHub Pages.
outputs:
  page_url:
    description: Where the site is.
    value: ${{ steps.deploy.outputs.page_url }}
runs:
  using: composite
  steps:
    - id: pages
      uses: actions/configure-pages@45bfe0192ca1faeb007ade9deae92b16b8254a0d # v6.0.0
    - run: codex-matrix site --out _site --base-url "$BASE_URL"
      shell: bash
      env:
        BASE_URL: ${{ steps.pages.outputs.base_url }}
    - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
    - id: deploy
      uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
