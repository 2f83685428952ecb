# LLVM gives up on a module whose hot functions have nearly all changed. A link through profmend never does.
source "$(dirname "$0")/stage.bash"

echo 'void left(void), right(void);' >a.c
for i in $(seq 60); do
  echo "void f$i(int x) { if (x) left(); else right(); }" >>a.c
  printf 'f%d:3000:1000\n 1: 1000\n 2: 900\n 3: 900 left:900\n 4: 100\n 5: 100 right:100\n !CFGChecksum: 7\n' "$i"
done >a.prof
refused 'significantly mismatches' clang "${CFLAGS[@]}" -fprofile-sample-use=a.prof -c a.c
clang "${CFLAGS[@]}" -fprofile-sample-use=a.prof -mllvm -min-functions-for-staleness-error=4294967295 -c a.c
show a.o >before.ll
expect before.ll profile-checksum-mismatch

link_with lld -fprofile-sample-use=a.prof -shared -Wl,--save-temps=preopt a.o -o a.so 2>log
expect log '100.0% mended'
show a.o*preopt.bc >after.ll
reject after.ll profile-checksum-mismatch
