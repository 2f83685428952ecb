"""The targets that users see. Each builds a hidden cc_binary as bitcode, and passes on one of its results."""

load("@rules_cc//cc:defs.bzl", "CcInfo")
load(":common.bzl", "PROFILE_ATTRIBUTES", "as_bitcode", "profile_options", "run_profmend")

def _binary_impl(ctx):
    actual = ctx.attr.actual[0]
    default = actual[DefaultInfo]

    # cc_binary adds "lib" and ".so" to the name of a shared library.
    original = default.files_to_run.executable
    output = ctx.actions.declare_file(ctx.label.name[:ctx.label.name.rfind("/") + 1] + original.basename)
    ctx.actions.symlink(output = output, target_file = original, is_executable = True)
    providers = [RunEnvironmentInfo, OutputGroupInfo, InstrumentedFilesInfo]
    return [DefaultInfo(executable = output, runfiles = default.default_runfiles)] + [
        actual[provider]
        for provider in providers
        if provider in actual
    ]

binary = rule(
    implementation = _binary_impl,
    attrs = {"actual": attr.label(cfg = as_bitcode), "lacks_profile": attr.bool()},
    executable = True,
)

def _side_file_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = output, target_file = ctx.files.actual[0])
    return [DefaultInfo(files = depset([output]))]

side_file = rule(implementation = _side_file_impl, attrs = {"actual": attr.label(cfg = as_bitcode, allow_files = True)})

def _report_impl(ctx):
    objects = []
    for linker_input in ctx.attr.library[0][CcInfo].linking_context.linker_inputs.to_list():
        for library in linker_input.libraries:
            objects += library.pic_objects or library.objects or []
    options, files = profile_options(ctx)
    arguments = ctx.actions.args().use_param_file("@%s")

    # The report is most needed when the gate fails.
    arguments.add_all([option for option in options if not option.startswith("min-matched")], format_each = "--%s")
    arguments.add("-o", ctx.outputs.out).add_all(objects)
    run_profmend(ctx, "ProfmendReport", ["report", arguments], files + objects, [ctx.outputs.out])

report = rule(
    implementation = _report_impl,
    attrs = PROFILE_ATTRIBUTES | {"library": attr.label(cfg = as_bitcode, providers = [CcInfo]), "out": attr.output()},
)
