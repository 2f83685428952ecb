#!/usr/bin/env bash
# lld's DTLTO, as in docs/distributed.md, with a distributor that gives each job only its declared inputs.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

(($(llvm-config --version | cut -d. -f1) >= 22)) || skip "DTLTO needs LLVM 22"
install "$SOURCE_ROOT/test/e2e/distributor.py" distributor
write_example
write_example_profiles
echo 'int apart(int i) { return i * 3; }' >apart.c
echo 'int apart(int); int user(int i) { return apart(i) + 1; }' >user.c
compile() {
  clang -O2 -flto=thin "${PROBES[@]}" -c main.c work.c apart.c user.c
  llvm-ar rc libwork.a work.o apart.o user.o
}
compile
# Only a call that is still to be inlined gets into a job's profile.
printf '%s\n' user:20000:10000 ' 1: 10000' ' 2: apart:10000' '  1: 10000' '  !CFGChecksum: 1' ' !CFGChecksum: 1' |
  tee -a left.prof >>right.prof
blocks distributed.md '```bash' >page.sh
sed -i 's/ -o app/ -Wl,--undefined=user -Xthinlto-distributor=given&/' page.sh
relink() {
  : >jobs.log
  bash -e page.sh 2>link.log || fail "$(cat link.log)"
}

cp right.prof app.prof
relink
favours app right
example_runs ./app
expect link.log '100.0% mended'
[ "$(grep -Ec ' [0-9a-f]{40} given$' jobs.log)" = 4 ] || fail "each job should have one profile: $(cat jobs.log)"
[ "$(grep -F 'work.o at' jobs.log | grep -Eo '[0-9a-f]{40}')" != "$(grep -F 'user.o at' jobs.log | grep -Eo '[0-9a-f]{40}')" ] ||
  fail "unrelated jobs share a profile"
[ ! -e app.profmend-dtlto ] || fail "the folder was left"
profmend shapes app -o app.shapes

cp left.prof app.prof
relink
favours app left

# An unchanged link runs no job, and an edit runs its module's and that of the module that imports from it.
relink
reject jobs.log .
sed -i 's/i \* 3/i * 5/' apart.c
compile
relink
[ "$(grep -Eo '(main|work|apart|user)\.o' jobs.log | sort | xargs)" = 'apart.o user.o' ] || fail "$(cat jobs.log)"
favours app left

# When the stage's own cache has the whole run, the slices come from there.
rm lto.cache/llvmcache-*
cp app first
relink
cmp app first

# Links without a profile, and to an output with odd characters in its path.
distributed=(clang -O2 -flto=thin -fuse-ld=lld --ld-path=ld.profmend -fthinlto-distributor=./distributor main.o libwork.a)
"${distributed[@]}" -o plain
profmend shapes plain -o plain.shapes
"${distributed[@]}" "$(option count)" -o counting
profmend record -o counted.prof -- ./counting once >output 2>record.log
expect record.log 'wrote exact counts'
"${distributed[@]}" "$(option profile=right.prof)" -o 'a=b c' 2>link.log
favours 'a=b c' right
refused 'absent: cannot run the distributor' "${distributed[@]}" "$(option profile=right.prof)" -fthinlto-distributor=absent -o app
