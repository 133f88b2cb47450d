# CONTRIBUTING.md says what each system runs, and how to lint this file.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      - name: All tests
        if: runner.os == 'Linux'
        # The page's tests use Chromium's sandbox, which needs user namespaces.
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          scripts/test

      - name: The library's tests
        if: runner.os == 'macOS'
        # The tests of the commands and the examples in the docs need GNU tar and grep, /proc, and
        # file names that are not UTF-8.
        run: scripts/test --ignore=tests/cli --ignore=tests/test_docs.py

      - name: The tests that need no POSIX
        if: runner.os == 'Windows'
        env:
          PYTHONUTF8: "1" # Some tests read their files in the default encoding.
        run: |
          python -m venv .venv
          .venv/Scripts/python -m pip install --quiet --editable '.[test]'
          .venv/Scripts/python -m pytest --ignore-glob='*/test_page*.py'

      - name: A round trip through the command
        run: |
          PATH="$PWD/.venv/bin:$PWD/.venv/Scripts:$PATH"
          bpe --parity 3 docs/format.md -o trip.bpe
          bpe -t trip.bpe
          bpe -dc trip.bpe | cmp - docs/format.md

      - name: Linters and types
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: scripts/lint

      - name: Sanitizers
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: scripts/sanitize
