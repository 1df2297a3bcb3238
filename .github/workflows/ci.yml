name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # one step builds release 1
      # LLVM 14's sanitizers cannot lay out their memory with more random address bits than this.
      - run: sudo sysctl vm.mmap_rnd_bits=28
      - run: .ci/run
