#!/usr/bin/env bash
# The rules under a real Bazel, in its sandbox: the feature, counting and distributed ThinLTO.
# shellcheck source=test/e2e/bazel.bash
source "$(dirname "$0")/bazel.bash"

write_project() {
  write_example
  write_example_profiles
  write_from_page bazel.md BUILD
  echo 'int apart(int i) { return i * 3; }' >apart.c
  echo 'int main(void) { return 1; }' >unused.c
  echo 'int small(int i) { return i + 1; }' >small.c
  printf 'int small(int), apart(int), stamp(void);\nint user(int i) { return small(i) + apart(i) + stamp(); }\n' >user.c
  echo 'extern "C" int stamp() { return sizeof G3_TARGET_NAME; }' >stamp.cc
  printf '.globl assembled\nassembled: ret\n.section .note.GNU-stack,"",@progbits\n' >assembled.s
  cat >>BUILD <<'EOF'
load("@profmend//:defs.bzl", "profmend_link")
load("@rules_cc//cc:defs.bzl", "cc_binary")

profmend_link(name = "mended", profile = "stale.prof", linker = "mold")
cc_binary(name = "plain", srcs = ["main.c"], deps = [":work", ":mended"], linkstatic = True)

profmend_cc_binary(name = "counting", srcs = ["main.c"], deps = [":work"], profile = "absent.prof", count = True)

cc_library(
    name = "more",
    srcs = ["apart.c", "assembled.s", "small.c", "unused.c", "user.c"],
    linkopts = ["-lm"],
    linkstamp = "stamp.cc",
)
profmend_cc_binary(
    name = "spread",
    srcs = ["main.c"],
    deps = [":work", ":more"],
    linkopts = ["-Wl,--undefined=user,--undefined=assembled"],
    profile = "stale.prof",
    distributed = True,
    stamp = 1,
)
EOF
  cp left.prof stale.prof
}

enter_workspace first
write_project

build //:counting
profmend record -o counted.prof -- bazel-bin/counting >output 2>record.log
expect record.log 'wrote exact counts'

for side in left right; do
  cp $side.prof stale.prof
  build --features=profmend //:plain
  favours bazel-bin/plain $side
done
expect ran.txt CppLink
reject ran.txt Compile

cache=--disk_cache=$SCRATCH/cache
cp left.prof stale.prof
build "$cache" //:spread //:spread.stripped
example_runs bazel-bin/spread.stripped
expect ran.txt '7 ProfmendBackend'
favours bazel-bin/spread left
example_runs bazel-bin/spread
profmend shapes bazel-bin/spread -o spread.shapes
llvm-objdump -d --disassemble-symbols=user bazel-bin/spread >user.s
expect user.s '<user>:'
reject user.s '<(small|apart)' # Both were imported and inlined.
cp bazel-bin/spread "$SCRATCH/spread"

cp right.prof stale.prof
build "$cache" //:spread
reject ran.txt 'CppCompile|Scan' # Bazel compiles a linkstamp anew for each link.
favours bazel-bin/spread right
bazel shutdown

# Another checkout finds everything in the cache.
enter_workspace second
write_project
build "$cache" //:spread
reject ran.txt Profmend
cmp bazel-bin/spread "$SCRATCH/spread"

# An edit recompiles the module and the one that imports from it.
sed -i 's/i + 1/i + 2/' small.c
build "$cache" //:spread
expect ran.txt '1 ProfmendScan'
expect ran.txt '1 ProfmendApply'
expect ran.txt '2 ProfmendBackend'

sed -i '$s/workspace/module/' .bazelrc
rm WORKSPACE
build --features=profmend //:plain //:spread
favours bazel-bin/plain left
favours bazel-bin/spread left
