# A function that is one switch of very many cases is not pre-inlined. In a caller that tests its result, most
# cases would fall together, and LLVM rebuilds all the weights for each one.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

echo 'int kind(int); int main(int count, char **words) { if (kind(count) == 2) return kind(0); }' >main.c
for cases in 9 1000; do
  awk -v cases="$cases" 'BEGIN {
    print "volatile int sink; int kind(int x) { switch (x) {"
    for (group = 1; group <= 3; group++) {
      for (i = group; i <= cases; i += 3) printf "case %d: ", 2 * i
      print group == 2 ? "sink = x; return 2;" : "return " group ";"
    }
    print "} return 0; }" }' >kind.c
  clang "${CFLAGS[@]}" -c main.c kind.c
  with_checksums main.o kind.o >app.prof <<END
[main]:9000000:1
 1: 1
 2: 9000000 kind:9000000
 !CFGChecksum: @main
[main:2 @ kind]:18000000:9000000
 1: 9000000
 2: 9000000
 !CFGChecksum: @kind
[elsewhere]:9000000:0
$(for i in {1..900}; do echo " $i: 1000"; done)
 !CFGChecksum: 1
END
  link_with lld profile=app.prof main.o kind.o -Wl,-plugin-opt=-pass-remarks=sample-profile-inline -o app >remarks 2>&1
  ./app
  if ((cases == 9)); then expect remarks "'kind' inlined into 'main'"; else reject remarks inlined; fi
done
