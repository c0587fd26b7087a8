name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  all:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: docker build --tag desirelines-tests - < .ci/Containerfile
      - run: docker run --rm --init --shm-size 1g --volume "$PWD:/checkout:ro" desirelines-tests

  quick:
    strategy:
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.13" }
          - { system: macos-latest, python: "3.12" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make quick
