"""What the rules share."""

load(":features.bzl", "LINE_TABLE_FLAGS", "PROBE_FLAGS")

PROFILE_ATTRIBUTES = {
    "profile": attr.label(allow_single_file = True, doc = "The sample profile. Without it, a build to profile."),
    "binary": attr.label(allow_single_file = True, doc = "The profiled binary, its debug file or its shapes."),
    "renames": attr.label(allow_single_file = True, doc = "Pairs of old and new function names."),
    "options": attr.string_list(doc = "More options, such as min-matched=80."),
    "_command": attr.label(default = ":bin/profmend", allow_single_file = True),
    "_files": attr.label(default = ":files"),
}

def profile_options(ctx):
    """The rule's options as NAME=VALUE, and the files that they name."""
    files = {name: getattr(ctx.file, name) for name in ["profile", "binary", "renames"] if getattr(ctx.file, name)}
    return ["%s=%s" % (name, file.path) for name, file in files.items()] + ctx.attr.options, files.values()

def run_profmend(ctx, mnemonic, arguments, inputs, outputs):
    ctx.actions.run(
        mnemonic = mnemonic,
        executable = ctx.file._command,
        tools = ctx.files._files,
        arguments = arguments,
        inputs = inputs,
        outputs = outputs,
    )

_COPT = "//command_line_option:copt"
_DYNAMIC_MODE = "//command_line_option:dynamic_mode"
_FDO = ["//command_line_option:fdo_optimize", "//command_line_option:fdo_profile"]
_FEATURES = "//command_line_option:features"
_LINKOPT = "//command_line_option:linkopt"
_MODE = "//command_line_option:compilation_mode"

# It does not depend on the profile, so a new profile finds every object already compiled.
def _as_bitcode_impl(settings, attributes):
    if getattr(attributes, "lacks_profile", False) and any([settings[option] for option in _FDO]):
        # buildifier: disable=print
        print(("profmend: warning: %s is not mended. Bazel gives the profile of --fdo_optimize and --fdo_profile " +
               "only to the compiler. Drop that flag, and name the file in the target's `profile`.") % attributes.name)
    if PROBE_FLAGS[-1] in settings[_COPT]:
        return {}
    return {
        _COPT: ([] if settings[_MODE] == "dbg" else LINE_TABLE_FLAGS) + PROBE_FLAGS + settings[_COPT],
        _LINKOPT: ["-flto=thin"] + settings[_LINKOPT],
        # Bazel's own ThinLTO gives its backends the objects as they were compiled.
        _FEATURES: settings[_FEATURES] + ["-thin_lto"],
        # A shared library of each dependency would be linked without the profile.
        _DYNAMIC_MODE: "default",
    }

as_bitcode = transition(
    implementation = _as_bitcode_impl,
    inputs = [_COPT, _FEATURES, _LINKOPT, _MODE] + _FDO,
    outputs = [_COPT, _DYNAMIC_MODE, _FEATURES, _LINKOPT],
)
