#!/usr/bin/env bash
# A stale profile reaches the metadata and the code under every linker, with thin and full LTO.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

for mode in thin full; do
  build_program -flto=$mode
  for linker in "${LINKERS[@]}"; do
    rm -f ./*.bc
    mends "$linker" -flto=$mode main.o work.o native.o -Wl,-plugin-opt=save-temps \
      "$(option emit=mended.prof)" "$(option emit-format=text)"
    runs_right app
    [ "$(wc -l <link.log)" = 1 ] || fail "expected one line: $(cat link.log)"

    # The calls moved from probes 3 and 5.
    expect mended.prof '^ 6: 100 left:100$'
    expect mended.prof '^ 8: 9900 right:9900$'
    expect mended.prof "CFGChecksum: $(checksum work.o work)"

    # Only ThinLTO optimises work.o by itself.
    if [ $mode = thin ]; then optimised=work.o.4.opt.bc; else optimised=app.0.4.opt.bc; fi
    llvm-dis $optimised -o optimised.ll
    expect optimised.ll '"ProfileFormat", !"SampleProfile"'
    expect optimised.ll '"function_entry_count", i64 1000[0-9]\b'
    expect optimised.ll '"branch_weights", i32 10[01], i32 990[01]'
  done
done
no_temporary_files
