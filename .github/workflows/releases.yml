name: New ROCm releases

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      release:
        description: A tag of upstream, such as rocm-7.2.4
        default: latest

permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install --editable .
      - name: Compare the newest stored model with upstream
        id: diff
        shell: bash  # Named, it has pipefail, so the step ends as the command does.
        env:
          RELEASE: ${{ inputs.release || 'latest' }}
        run: >-
          regenerate-bindings diff --lib miopen --release "$RELEASE"
          --format markdown --fail-on breaking
          | tee --append "$GITHUB_STEP_SUMMARY" report.md
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.md
