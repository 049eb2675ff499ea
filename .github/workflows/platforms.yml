name: Platforms

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test-and-bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install a virtual screen and Qt's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xauth xdotool libicu-dev
          sudo "$(which python)" -B -c "import sys; sys.path.insert(0, 'packaging'); import start; start.provide_qt_libraries()"
      - name: Fetch the GNU licences, which only Debian and Ubuntu carry
        if: runner.os != 'Linux'
        run: |
          curl -fsS -o "$RUNNER_TEMP/LGPL-3" https://www.gnu.org/licenses/lgpl-3.0.txt
          curl -fsS -o "$RUNNER_TEMP/GPL-3" https://www.gnu.org/licenses/gpl-3.0.txt
          echo "BPSTUDIO_GNU_LICENCES=$RUNNER_TEMP" >> "$GITHUB_ENV"
      - name: Build the bundle
        run: |
          python -m pip install --constraint constraints.txt --editable ".[bundle]"
          python packaging/bundle.py
      - name: Use the bundle from another folder
        run: |
          cp resources/examples/iris.csv "$RUNNER_TEMP"
          bundle="$PWD/dist/bpstudio/bpstudio"
          cd "$RUNNER_TEMP"
          "$bundle" train iris.csv --optimizer gd --batch-size 1 --out model.json
          "$bundle" optimize model.json --maximize p_setosa
          "$bundle" fit iris.csv --budget 20
          "$bundle" export model.json --out model.onnx
          "$bundle" export model.json --out model.py
      - name: Pack it, keeping links and permissions
        run: tar -czf bpstudio.tar.gz -C dist bpstudio
      - uses: actions/upload-artifact@v4
        with:
          name: bpstudio-${{ runner.os }}
          path: bpstudio.tar.gz
      - name: Test
        run: python packaging/start.py test
