# Sourced by the Bazel tests, which may set BAZEL_VERSION first: a workspace that needs no network, with a clang toolchain of its own.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "${BASH_SOURCE[0]}")/manual.bash"

variable=PROFMEND_BAZEL_${BAZEL_VERSION:=7}
if [ -z "${!variable:-}" ]; then
  [ -z "${PROFMEND_REQUIRE_BAZEL:-}" ] || fail "Bazel $BAZEL_VERSION is not installed"
  skip "$variable names no installation of Bazel $BAZEL_VERSION"
fi
export PATH=$PATH:${!variable}/bin JAVA_HOME=${!variable}/lib/jvm

# Each workspace has a server, and an output folder outside the scratch folder.
WORKSPACES=()
clean_up() {
  local workspace
  for workspace in "${WORKSPACES[@]}"; do
    (cd "$workspace" && bazel clean --expunge >/dev/null 2>&1) || true
  done
  rm -rf "$SCRATCH"
}
trap clean_up EXIT

# put FILE LINE...
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "${@:2}" >>"$1"
}

# forward FILE ORIGINAL SYMBOL...: a file of rules_cc whose symbols Bazel 7 also has built in.
forward() {
  local symbol
  for symbol in "${@:3}"; do
    put "stubs/rules_cc/cc/$1.bzl" "load('@bazel_tools//tools/$2.bzl', _$symbol = '${symbol/_cc_/_cpp_}')"
  done
  for symbol in "${@:3}"; do put "stubs/rules_cc/cc/$1.bzl" "$symbol = _$symbol"; done
}

# write_modules NAME...: empty ones, in place of those that Bazel would download.
write_modules() {
  local module
  for module; do
    put "stubs/$module/MODULE.bazel" "module(name = '$module')"
    put "stubs/$module/BUILD"
    put .bazelrc "common:module --override_module=$module=%workspace%/stubs/$module"
  done
}

# Stubs for what Bazel 7 would download before it builds anything.
write_stubs() {
  local rule
  write_modules rules_cc rules_java rules_license rules_proto rules_python buildozer platforms protobuf zlib \
    apple_support
  for rule in cc_library cc_binary cc_toolchain cc_toolchain_suite; do
    put stubs/rules_cc/cc/defs.bzl "$rule = native.$rule"
  done
  put stubs/rules_cc/cc/BUILD
  put stubs/rules_cc/cc/native.bzl 'NATIVE = struct(info = CcInfo, common = cc_common)'
  sed -i '1i load(":native.bzl", "NATIVE")\nCcInfo, cc_common = NATIVE.info, NATIVE.common' stubs/rules_cc/cc/defs.bzl
  forward action_names build_defs/cc:action_names ACTION_NAMES
  forward cc_toolchain_config_lib cpp:cc_toolchain_config_lib feature flag_group flag_set with_feature_set
  forward find_cc_toolchain cpp:toolchain_utils find_cc_toolchain use_cc_toolchain
  put stubs/rules_java/java/BUILD
  put stubs/rules_java/java/repositories.bzl 'def rules_java_dependencies(): pass' 'def rules_java_toolchains(): pass'
  put stubs/rules_java/toolchains/BUILD
  put stubs/rules_java/toolchains/local_java_repository.bzl 'def local_java_repository(**_): pass'
  put stubs/rules_java/toolchains/jdk_build_file.bzl 'JDK_BUILD_TEMPLATE = ""'
  put .bazelrc "common:workspace --override_repository=rules_cc=%workspace%/stubs/rules_cc" \
    "common:workspace --override_repository=rules_java_builtin=%workspace%/stubs/rules_java"

  # Bazel's own build files name a few platforms.
  put stubs/platforms/os/BUILD 'constraint_setting(name = "os")' \
    '[constraint_value(name = name, constraint_setting = ":os", visibility = ["//visibility:public"])' \
    ' for name in ["linux", "osx", "macos", "windows", "freebsd", "openbsd", "android", "ios", "qnx"]]'
}

write_toolchain() {
  mkdir toolchain
  cat >toolchain/config.bzl <<EOF
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "feature", "tool_path")
load("@profmend//:features.bzl", "profmend_feature")

TOOLS = {"gcc": "clang", "cpp": "clang-cpp", "ld": "ld.lld", "gcov": "llvm-cov"} | {
    tool: "llvm-" + tool for tool in ["ar", "nm", "objcopy", "objdump", "strip"]
}

def _impl(ctx):
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = "clang",
        target_system_name = "local",
        target_cpu = "k8",
        target_libc = "local",
        compiler = "clang",
        cxx_builtin_include_directories = ["/"],
        tool_paths = [tool_path(name = name, path = "$LLVM_BINDIR/" + file) for name, file in TOOLS.items()],
        features = [feature(name = "dbg"), feature(name = "supports_pic", enabled = True), profmend_feature()],
    )

config = rule(implementation = _impl, provides = [CcToolchainConfigInfo])
EOF
  cat >toolchain/BUILD <<'EOF'
load(":config.bzl", "config")

config(name = "config")
filegroup(name = "none")
cc_toolchain(
    name = "clang",
    toolchain_config = ":config",
    all_files = ":none",
    compiler_files = ":none",
    dwp_files = ":none",
    linker_files = ":none",
    objcopy_files = ":none",
    strip_files = ":none",
)
toolchain(name = "toolchain", toolchain = ":clang", toolchain_type = "@bazel_tools//tools/cpp:toolchain_type")
platform(name = "platform")
EOF
  put .bazelrc 'common --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1' \
    'build --extra_toolchains=//toolchain --platforms=//toolchain:platform --host_platform=//toolchain:platform' \
    'build --copt=-O2 --copt=-fPIC --linkopt=-O2'
}

# enter_workspace FOLDER [detected]: makes it, with the toolchain above or the one that Bazel detects. The last line
# of .bazelrc says whether it uses WORKSPACE or modules.
enter_workspace() {
  mkdir "$SCRATCH/$1"
  cd "$SCRATCH/$1"
  WORKSPACES+=("$PWD")
  put .bazelrc 'startup --max_idle_secs=60' 'common --repository_disable_download --lockfile_mode=off' \
    'common:workspace --noenable_bzlmod' "common:module --noenable_workspace --registry=file://$PWD/stubs"
  # The sandbox has a /tmp of its own, which would hide a profmend that was built there.
  put .bazelrc "build --sandbox_add_mount_pair=$PROFMEND_PREFIX"
  write_from_page bazel.md MODULE.bazel
  write_from_page bazel.md WORKSPACE
  write_stubs
  [ -n "${2:-}" ] || write_toolchain
  put .bazelrc 'build --spawn_strategy=sandboxed'  'common --config=workspace'
}

# build ARGUMENT...: leaves in ran.txt a line "COUNT MNEMONIC" for the actions that no cache had.
build() {
  bazel build -c opt --execution_log_json_file=actions.json "$@" >bazel.log 2>&1 || fail "$(tail -n 40 bazel.log)"
  awk -F'"' '/^  "mnemonic"/ { mnemonic = $4 } /^  "cacheHit": false/ { print mnemonic }' actions.json |
    sort | uniq -c >ran.txt
}
