"""profmend's rules, as docs/bazel.md describes them."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_binary", "cc_common", "cc_library")
load(":common.bzl", "PROFILE_ATTRIBUTES", "profile_options")
load(":distributed.bzl", "distributed_objects")
load(":outputs.bzl", "binary", "side_file", report_rule = "report")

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

# The attributes of cc_binary that cc_library lacks, and those that both need.
_FOR_LINK = ["dynamic_deps", "env", "link_extra_lib", "linkshared", "malloc", "output_licenses", "reexport_deps", "stamp"]
_FOR_BOTH = ["data", "exec_compatible_with", "exec_properties", "features", "toolchains"]

def _pick(attributes, keys):
    return {key: attributes[key] for key in keys if key in attributes}

def _omit(attributes, keys):
    return {key: value for key, value in attributes.items() if key not in keys}

def profmend_cc_binary(name, linker = "", count = False, distributed = False, report = None, deps = [], **attributes):
    """A cc_binary that is compiled, with all its deps, for profmend, and linked through it.

    Args:
      name: The binary's name.
      linker: gold, bfd, mold or lld; by default the toolchain's.
      count: Link a counting binary, which needs no profile.
      distributed: Mend and compile each object in actions of its own, once there is a profile.
      report: The name of a report file, which can then be built.
      deps: As for cc_binary.
      **attributes: profile, binary, renames and options as for profmend_link; the rest as for cc_binary.
    """
    profile = _pick(attributes, PROFILE_ATTRIBUTES)
    common = _pick(attributes, ["testonly", "target_compatible_with"])
    shown = common | _pick(attributes, ["visibility", "tags"])
    hidden = common | {"visibility": ["//visibility:private"], "tags": attributes.get("tags", []) + ["manual"]}
    own = _omit(attributes, list(profile) + list(shown) + ["args", "linkstatic"])
    if count:
        profile = {"options": profile.get("options", []) + ["count"]}
    has_profile = bool(profile.get("profile"))

    library = name + ".objects"
    malloc = [own["malloc"]] if own.get("malloc") else []
    cc_library(name = library, deps = deps + malloc, alwayslink = True, **(_omit(own, _FOR_LINK) | hidden))
    if distributed and has_profile:
        if linker not in ["", "lld"]:
            fail("a distributed profmend_cc_binary links with lld, not " + linker)
        if "dynamic_deps" in own:
            fail("a distributed profmend_cc_binary cannot have dynamic_deps. Link with a DTLTO distributor instead")
        distributed_objects(name = name + ".mended", library = library, linkshared = own.get("linkshared", False), **(profile | hidden))
        own = _omit(_pick(own, _FOR_LINK + _FOR_BOTH), ["malloc"])
        deps = []
    else:
        profmend_link(name = name + ".mended", linker = linker, **(profile | hidden))

    # The hidden binary has the same file name, in a folder of its own.
    actual = "%s.linked/%s" % (name, name.split("/")[-1])
    cc_binary(name = actual, deps = deps + [name + ".mended"], linkstatic = True, **(own | hidden))
    binary(name = name, actual = actual, lacks_profile = not has_profile, **(shown | _pick(attributes, ["args"])))
    on_request = shown | {"tags": hidden["tags"]}
    for suffix in [".stripped", ".dwp"]:
        side_file(name = name + suffix, actual = actual + suffix, **on_request)
    if report and has_profile:
        report_rule(name = name + ".reported", library = library, out = report, **(profile | on_request))
