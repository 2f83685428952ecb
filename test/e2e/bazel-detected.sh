#!/usr/bin/env bash
# docs/bazel.md with the toolchain that Bazel detects, all that a cc_binary has, and a link from declared inputs alone.
# shellcheck source=test/e2e/bazel.bash
source "$(dirname "$0")/bazel.bash"

enter_workspace detected detected
write_example
write_example_profiles
write_from_page bazel.md BUILD
blocks bazel.md '# .bazelrc' >>.bazelrc
run_page bazel.md
expect page.log 'app.prof: samples 100.0% fresh'
example_runs bazel-bin/app
expect bazel-bin/app.html 'profmend report'

cat >>BUILD <<'END'
profmend_cc_binary(name = "dynamic", srcs = ["main.c"], deps = [":work"], profile = "left.prof", linkstatic = False)
profmend_cc_binary(name = "shared", deps = [":work"], srcs = ["main.c"], profile = "right.prof", linkshared = True)
profmend_cc_binary(name = "greet", srcs = ["greet.c"], env = {"GREETING": "hello"}, args = ["world"])
END
printf '#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) { printf("%%s %%s\\n", getenv("GREETING"), v[1]); }\n' >greet.c
build //:dynamic //:dynamic.stripped //:dynamic.dwp //:shared
favours bazel-bin/dynamic left
favours bazel-bin/libshared.so right
example_runs bazel-bin/dynamic.stripped
[ -e bazel-bin/dynamic.dwp ] || fail "no .dwp"
bazel run -c opt //:greet >greeting 2>bazel.log
expect greeting '^hello world$'

cp app.prof app.afdo
build --nobuild --fdo_optimize="$PWD/app.afdo" //:app_to_profile
expect bazel.log "app_to_profile is not mended.*name the file in the target's"

# The tarball's files, in a sandbox that has only the declared inputs, the C library and the compiler.
[ -n "${PROFMEND_OTHER_CLANG:-}" ] || skip "no clang that is independent of the system's LLVM"
cmake --install "$PROFMEND_PREFIX" --prefix "$SCRATCH/bundle" >install.log
"$SOURCE_ROOT/scripts/package/bundle" "$SCRATCH/bundle"
sed -i "s|$PROFMEND_PREFIX|$SCRATCH/bundle|" WORKSPACE
sed -i '/sandbox_add_mount_pair/d' .bazelrc
LLVM_BINDIR=$PROFMEND_OTHER_CLANG/bin write_toolchain
sed -i 's/"llvm-" + tool/"x86_64-conda-linux-gnu-" + tool/' toolchain/config.bzl
for path in "$PROFMEND_OTHER_CLANG" /proc /lib64/ld-linux* /lib/*-linux-gnu/lib{c,m,dl,pthread,rt}.so.?; do
  put .bazelrc "build --sandbox_add_mount_pair=$path"
done
sed -i "s/linkstatic = False/linker = \"lld\"/" BUILD
build --experimental_use_hermetic_linux_sandbox --spawn_strategy=linux-sandbox \
  --sandbox_add_mount_pair="$TMPDIR" --sandbox_writable_path="$TMPDIR" //:dynamic
favours bazel-bin/dynamic left
