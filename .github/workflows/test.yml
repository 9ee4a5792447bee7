name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # Python 3.14 brings pygame-ce in place of pygame.
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Everything
        if: runner.os == 'Linux'
        run: .ci/run
      - name: What needs neither Mesa nor Xvfb
        if: runner.os != 'Linux'
        run: scripts/test -m "not graphics and not window"
        env:
          PYTHON: python
