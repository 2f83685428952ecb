# A backend imports what it can inline, and nothing larger.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

# stores NAME COUNT: a function of about that many instructions.
stores() {
  echo "void $1(void) {"
  seq "$2" | sed 's/.*/  sink = &;/'
  echo '}'
}
{
  echo 'volatile int sink;'
  stores cold_small 5 && stores cold_middling 80 && stores hot_middling 150 && stores hot_large 2000
} >leaves.c
echo 'void hot_middling(void), hot_large(void); int host(void) { hot_middling(); hot_large(); return 0; }' >host.c
cat >main.c <<'END'
void cold_small(void), cold_middling(void);
int host(void);
void unsampled(void) { cold_small(); cold_middling(); }
int main(void) { return host(); }
END
clang "${CFLAGS[@]}" -c leaves.c host.c main.c
with_checksums leaves.o host.o main.o >app.prof <<END
[main]:2000000:1000000
 1: 1000000
 2: 1000000 host:1000000
 !CFGChecksum: @main
[main:2 @ host]:3000000:1000000
 1: 1000000
 2: 1000000 hot_middling:1000000
 3: 1000000 hot_large:1000000
 !CFGChecksum: @host
[elsewhere]:9000000:0
$(for i in {1..900}; do echo " $i: 1000"; done)
 !CFGChecksum: 1
END
for linker in lld gold; do
  link_with $linker profile=app.prof -Wl,-plugin-opt=save-temps,--export-dynamic main.o host.o leaves.o -o app 2>link.log
  llvm-dis main.o.3.import.bc -o main.ll
  for name in cold_small host hot_middling; do expect main.ll "^define available_externally .*@$name\("; done
  reject main.ll '^define .*@(cold_middling|hot_large)\('
done
