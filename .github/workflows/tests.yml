name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    name: Tests, lint and site (Linux, Python 3.11)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # a test updates the notebooks of earlier releases
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: bash .ci/run
