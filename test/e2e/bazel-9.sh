#!/usr/bin/env bash
# Bazel 9 has no C++ rules or providers of its own, and loads the example of docs/bazel.md with those of rules_cc alone.
BAZEL_VERSION=9
# shellcheck source=test/e2e/bazel.bash
source "$(dirname "$0")/bazel.bash"

mkdir "$SCRATCH/nine"
cd "$SCRATCH/nine"
WORKSPACES+=("$PWD")
put .bazelrc 'startup --max_idle_secs=60' \
  "common --repository_disable_download --lockfile_mode=off --registry=file://$PWD/stubs --config=module"
write_from_page bazel.md MODULE.bazel
write_from_page bazel.md BUILD
write_modules rules_cc rules_java rules_license rules_python rules_shell buildozer platforms protobuf zlib apple_support

put stubs/rules_cc/cc/BUILD
put stubs/rules_cc/cc/defs.bzl 'CcInfo, cc_common = provider(), struct()' \
  'def cc_library(name, **_): native.filegroup(name = name, tags = ["stub_library"])' \
  'def cc_binary(name, **_): native.filegroup(name = name, tags = ["stub_binary"])'
put stubs/rules_cc/cc/action_names.bzl 'ACTION_NAMES = struct()'
put stubs/rules_cc/cc/cc_toolchain_config_lib.bzl 'feature, flag_group, flag_set, with_feature_set = [struct] * 4'
put stubs/rules_cc/cc/find_cc_toolchain.bzl 'def find_cc_toolchain(_): pass' 'def use_cc_toolchain(): return []'
put BUILD 'profmend_cc_binary(name = "spread", srcs = ["main.c"], profile = "app.prof", distributed = True)'

# query EXPRESSION
query() {
  bazel query --output=label_kind "$1" >targets 2>bazel.log || fail "$(tail -n 40 bazel.log)"
}

query //:all
expect targets '^profmend_link rule //:app.mended$'
expect targets '^distributed_objects rule //:spread.mended$'
query 'attr(tags, stub_binary, //:all)'
expect targets '//:app.linked/app$'
query 'attr(tags, stub_library, //:all)'
expect targets '//:app.objects$'
