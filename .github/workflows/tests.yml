name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    container: debian:12  # The rig takes MIOpen from Debian's archive.
    timeout-minutes: 45
    env:
      ROCBIND_RIG_CACHE: /var/cache/rocbind
    steps:
      - name: Install git
        run: apt-get update -qq && apt-get install -qq -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v6
      - name: Let git trust the checkout, which another user owns
        run: git config --global --add safe.directory '*'
      - name: Keep the libraries, as Debian drops a release once it is replaced
        uses: actions/cache@v5
        with:
          path: |
            /var/cache/rocbind/miopen
            /var/cache/rocbind/hipblaslt
            /var/cache/rocbind/cublaslt
          key: libraries-${{ hashFiles('tests/rig/*.py', 'tests/releases/*.py') }}
          restore-keys: libraries-
      - run: .ci/run
