# Objects compiled without a profile get all of its metadata, and a summary that lets the thin link act on it.
source "$(dirname "$0")/stage.bash"

write_two_modules
rewrite app.prof main.o work.o
show main.new >main.ll
expect main.ll "define .*@main.*\"function_entry_count\", i64 1000, i64 $(guid work)"
expect main.ll 'br i1 .*"branch_weights", i32 10, i32 990'
expect main.ll 'call i32 @work.*"branch_weights", i32 1000'
expect main.ll "call i32 %.*\"VP\", i32 0, i64 1000, i64 $(guid rare), i64 1000"
expect main.ll '"use-sample-profile"'
expect main.ll '"ProfileFormat", !"SampleProfile"'
reject main.ll 'icmp eq ptr' # Promotion is left to the backend.

llvm-dis main.new -o summary.ll
expect summary.ll 'hotness: critical'
expect summary.ll 'hotness: hot'
llvm-bcanalyzer --dump main.new >blocks.txt
expect blocks.txt '<GLOBALVAL_SUMMARY_BLOCK'
cmp <(llvm-nm main.o) <(llvm-nm main.new)

clang "${CFLAGS[@]}" -flto=full -c main.c work.c
rewrite app.prof main.o work.o
llvm-bcanalyzer --dump main.new >blocks.txt
expect blocks.txt '<FULL_LTO_GLOBALVAL_SUMMARY_BLOCK'

# LLVM refuses to link modules whose summaries differ, so those without probes or code get the same.
echo 'int plain(void) { return 1; }' >plain.c
echo 'int table[4] = {1};' >data.c
clang -O2 -flto=thin -fembed-bitcode=all -c plain.c data.c
rewrite app.prof main.o work.o plain.o data.o 2>/dev/null
for name in main work plain data; do
  show $name.new | grep -E '"(TotalCount|NumCounts)"|\{i32 990000,' | cut -d= -f2 >$name.summary
  expect $name.summary TotalCount
  cmp main.summary $name.summary
done
link_with lld profile=app.prof -Wl,--fatal-warnings,-z,keep-text-section-prefix main.o work.o plain.o data.o \
  -o app 2>/dev/null
llvm-objdump -t app >symbols.txt
expect symbols.txt '\.text\.hot.* main$'
