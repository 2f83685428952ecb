"""profmend's rules, as docs/bazel.md describes them."""

load(":common.bzl", "PROFILE_ATTRIBUTES", "as_bitcode", "profile_options")
load(":distributed.bzl", "distributed_binary")

def _profmend_link_impl(ctx):
    options, files = profile_options(ctx)
    flags = ["-flto=thin", "--ld-path=" + ctx.file._linker.path]
    for option in options + (["linker=" + ctx.attr.linker] if ctx.attr.linker else []):
        flags += ["-Xlinker", "-plugin-opt=profmend-" + option]
    linker_input = cc_common.create_linker_input(
        owner = ctx.label,
        user_link_flags = flags,
        additional_inputs = depset(files + ctx.files._files),
    )
    return [CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input])))]

profmend_link = rule(
    doc = "Among the deps of a cc_binary, makes it link through profmend.",
    implementation = _profmend_link_impl,
    attrs = PROFILE_ATTRIBUTES | {
        "linker": attr.string(values = ["", "gold", "bfd", "mold", "lld"]),
        "_linker": attr.label(default = ":bin/ld.profmend", allow_single_file = True),
    },
    provides = [CcInfo],
)

def _built_as_bitcode_impl(ctx):
    actual = ctx.attr.actual[0][DefaultInfo]
    output = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = output, target_file = actual.files_to_run.executable, is_executable = True)
    return [DefaultInfo(executable = output, runfiles = actual.default_runfiles)]

_built_as_bitcode = rule(
    implementation = _built_as_bitcode_impl,
    attrs = {"actual": attr.label(cfg = as_bitcode)},
    executable = True,
)

def profmend_cc_binary(name, linker = "", count = False, distributed = False, deps = [], **attributes):
    """A cc_binary that is compiled, with all its deps, for profmend, and linked through it.

    Args:
      name: The binary's name.
      linker: gold, bfd, mold or lld; by default the toolchain's.
      count: Link a counting binary, which needs no profile.
      distributed: Mend and compile each object in actions of its own, once there is a profile.
      deps: As for cc_binary.
      **attributes: profile, binary, renames and options as for profmend_link; the rest as for cc_binary.
    """
    profile = {key: attributes.pop(key) for key in PROFILE_ATTRIBUTES if key in attributes}
    outer = {key: attributes.pop(key) for key in ["visibility", "tags", "args"] if key in attributes}
    common = {key: attributes[key] for key in ["testonly", "target_compatible_with"] if key in attributes}
    hidden = {"visibility": ["//visibility:private"], "tags": ["manual"]}
    if count:
        profile = {"options": profile.get("options", []) + ["count"]}
    if distributed and profile.get("profile"):
        if linker not in ["", "lld"]:
            fail("a distributed profmend_cc_binary links with lld, not " + linker)
        native.cc_library(name = name + ".objects", deps = deps, alwayslink = True, **(attributes | hidden))
        distributed_binary(name = name, library = name + ".objects", **(profile | outer | common))
    else:
        profmend_link(name = name + ".profmend", linker = linker, **(profile | hidden | common))
        native.cc_binary(name = name + ".linked", deps = deps + [name + ".profmend"], **(attributes | hidden))
        _built_as_bitcode(name = name, actual = name + ".linked", **(outer | common))
