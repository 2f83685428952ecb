"""profmend's benchmark. docs/benchmark.md gives the method; scripts/bench --help lists the sections."""
