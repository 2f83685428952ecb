#!/usr/bin/env bash
# LLVM's options on the link line hold for the stage as well as for the backends.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

cat >loop.c <<'END'
void hot(int), cold(int);
int main(int n, char **v) {
  for (int i = 0; i < n; i++) if (v[i]) hot(i); else cold(i);
}
END
printf 'volatile int s;\nvoid hot(int i) { s += i; }\nvoid cold(int i) { s -= i; }\n' >leaves.c
clang -O2 -flto=thin -gline-tables-only -fdebug-info-for-profiling -mllvm -enable-fs-discriminator -c loop.c leaves.c
llvm-dis loop.o -o loop.ll
location=$(sed -En 's/.*call void @hot.*!dbg (![0-9]+).*/\1/p' loop.ll)
scope=$(sed -En "s/^$location = .*scope: (![0-9]+).*/\1/p" loop.ll)
base=$(sed -En "s/^$scope = .*discriminator: ([0-9]+).*/\1/p" loop.ll)
printf 'main:300000:1\n 0: 1\n 1: 100000\n 1.%s: hot:100000\n  0: 100000\n' "$base" >app.prof

# inlines yes|no LINKER OPTION...: whether the context is still in the mended profile, and is inlined.
inlines() {
  local check=expect
  [ "$1" = yes ] || check=reject
  link "$2" "$(option profile=app.prof)" "$(option emit=mended.txt)" "$(option emit-format=text)" \
    "$(option cache=cache)" -Wl,-plugin-opt=-pass-remarks=sample-profile-inline "${@:3}" loop.o leaves.o -o app >remarks.txt
  cat link.log >>remarks.txt
  $check mended.txt ': hot:[0-9]+$'
  $check remarks.txt "'hot' inlined"
}

for linker in lld gold; do
  inlines yes $linker
  inlines yes $linker -Wl,-plugin-opt=-enable-fs-discriminator
  inlines no $linker -Wl,-plugin-opt=-profile-summary-hot-count=1000000
  inlines no $linker -Wl,-plugin-opt=-disable-sample-loader-inlining
done
inlines yes lld -Wl,-mllvm,-enable-fs-discriminator
inlines yes lld -Wl,--mllvm=--enable-fs-discriminator=true,-mllvm,-improved-fs-discriminator
inlines no lld -Wl,-mllvm,-profile-summary-hot-count=1000000
