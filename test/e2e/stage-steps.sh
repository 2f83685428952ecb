# scan, mend, apply and slice, with LLVM's distributed ThinLTO, give the code of an ordinary link.
source "$(dirname "$0")/stage.bash"

write_two_modules
echo 'int native(void) { return 2; }' | clang -xc -c - -o native.o
echo 'int apart(void) { return 1; }' | clang "${CFLAGS[@]}" -xc -c - -o apart.o
names=(main work apart native)
steps() {
  for name in "${names[@]}"; do
    profmend scan "$name.o" -o "$name.scan"
    printf -- '--slice "%s.new.slice" %s.scan\r\n' "$name" "$name"
  done >arguments
  profmend mend --profile app.prof --quiet -o from-scans.prof --emit-llvm-options=options @arguments
}
steps
llvm-ar rcs all.a work.o apart.o native.o
profmend mend --profile app.prof --quiet -o from-objects.prof main.o all.a
cmp from-scans.prof from-objects.prof

for name in "${names[@]}"; do profmend apply "$name.o" --profile "$name.new.slice" -o "$name.new"; done
cmp native.o native.new
clang -O2 -flto=thin -fuse-ld=lld -Wl,--thinlto-index-only,--thinlto-emit-imports-files {main,work,apart}.new
expect main.new.imports work.new
for name in main work apart; do
  profmend slice $name.new --imports $name.new.imports -o $name.backend
  clang -O2 -c -x ir $name.new -fthinlto-index=$name.new.thinlto.bc -fprofile-sample-use=$name.backend @options \
    -Rpass=sample-profile-inline -o $name.native 2>$name.remarks
done
expect main.remarks "'work' inlined into 'main'"
clang {main,work,apart}.native -o app
./app

# An edit changes the slice of its own module, and leaves that of a module that does not use it.
mkdir before
cp ./*.slice before
sed -i 's/  if (x & 1)/  if (sink == 9) return 0;\n&/' work.c
clang "${CFLAGS[@]}" -c work.c
steps
cmp apart.new.slice before/apart.new.slice
! cmp -s work.new.slice before/work.new.slice || fail "the edited module's slice is the same"
