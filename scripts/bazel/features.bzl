"""The compile flags that profmend needs, and a toolchain feature that sets them."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "with_feature_set")

PROBE_FLAGS = ["-flto=thin", "-fdebug-info-for-profiling", "-fpseudo-probe-for-profiling"]

# The last -g flag wins, so this one is left out where the build has full debug info.
LINE_TABLE_FLAGS = ["-gline-tables-only"]

def _flag_set(actions, flags, **more):
    return flag_set(actions = actions, flag_groups = [flag_group(flags = flags)], **more)

def profmend_feature():
    """The feature `profmend`, for a cc_toolchain_config: ThinLTO with probes and line tables."""
    compiles = [ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile]
    links = [
        ACTION_NAMES.cpp_link_executable,
        ACTION_NAMES.cpp_link_dynamic_library,
        ACTION_NAMES.cpp_link_nodeps_dynamic_library,
    ]
    return feature(
        name = "profmend",
        flag_sets = [
            _flag_set(compiles, PROBE_FLAGS),
            _flag_set(compiles, LINE_TABLE_FLAGS, with_features = [with_feature_set(not_features = ["dbg"])]),
            _flag_set(links, ["-flto=thin"]),
        ],
    )
