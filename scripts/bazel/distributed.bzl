"""Distributed ThinLTO on mended bitcode.

    scan (each object) -> mend -> apply (each) -> thin link -> backend (each) -> link

Bazel's thin_lto feature has no place for a step between the compiler and its backends, so the thin link and
the backends are actions of this rule, whose objects a cc_binary links.

A rule cannot learn an action's inputs from another action's output, as Bazel's backends do.
Instead the thin link writes a folder for each backend with all that it reads, which is then its only input.
"""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load(":common.bzl", "PROFILE_ATTRIBUTES", "profile_options", "run_profmend")

def _declare(ctx, name):
    return ctx.actions.declare_file("%s.profmend/%s" % (ctx.label.name, name))

def _module(ctx, original, group):
    """The files of one object, named after it so that adding another renames none."""
    name = original.short_path.replace("../", "external/")
    return struct(
        original = original,
        group = group,
        scan = _declare(ctx, name + ".scan"),
        slice = _declare(ctx, name + ".slice"),
        mended = _declare(ctx, name),
        bundle = ctx.actions.declare_directory("%s.profmend/%s.bundle" % (ctx.label.name, name)),
        compiled = _declare(ctx, name + ".compiled"),
    )

def _split_inputs(ctx, linking_context, use_pic):
    """The modules, and the rest of the link: flags, and libraries that were not built from source."""
    modules, rest, group = [], [], 0
    for linker_input in linking_context.linker_inputs.to_list():
        others = []
        for library in linker_input.libraries:
            objects = (use_pic and library.pic_objects) or library.objects or library.pic_objects
            group += 1
            modules += [_module(ctx, file, 0 if library.alwayslink else group) for file in objects]
            others += [] if objects else [library]
        if len(others) == len(linker_input.libraries):
            rest.append(linker_input)  # Whole, since a copy would lose its linkstamps.
            continue
        rest.append(cc_common.create_linker_input(
            owner = linker_input.owner,
            libraries = depset(others),
            user_link_flags = linker_input.user_link_flags,
            additional_inputs = depset(linker_input.additional_inputs),
        ))
    return modules, rest

def _mend(ctx, modules, shapes, llvm_options):
    for module in modules:
        run_profmend(ctx, "ProfmendScan", ["scan", module.original.path, "-o", module.scan.path], [module.original], [module.scan])

    options, files = profile_options(ctx)
    arguments = ctx.actions.args().use_param_file("@%s")
    arguments.add_all(options, format_each = "--%s")
    arguments.add_all(["--emit-shapes", shapes, "--emit-llvm-options", llvm_options])
    arguments.add_all([module.slice for module in modules], before_each = "--slice")
    arguments.add_all([module.scan for module in modules])
    run_profmend(
        ctx,
        "ProfmendMend",
        ["mend", arguments],
        files + [module.scan for module in modules],
        [shapes, llvm_options] + [module.slice for module in modules],
    )

    for module in modules:
        arguments = ["apply", module.original.path, "--profile", module.slice.path, "-o", module.mended.path]
        run_profmend(ctx, "ProfmendApply", arguments, [module.original, module.slice], [module.mended])

def _command(features, action, variables):
    arguments = {"feature_configuration": features, "action_name": action}
    return struct(
        line = [cc_common.get_tool_for_action(**arguments)] +
               cc_common.get_memory_inefficient_command_line(variables = variables, **arguments),
        environment = {"PATH": "/usr/bin:/bin"} | cc_common.get_environment_variables(variables = variables, **arguments),
    )

def _library_flags(library):
    file = library.static_library or library.pic_static_library or library.interface_library or library.dynamic_library
    return file, ["-Wl,--whole-archive", file.path, "-Wl,--no-whole-archive"] if library.alwayslink else [file.path]

def _thin_link(ctx, toolchain, features, modules, rest, objects, merged):
    files, flags = [], ["-shared"] if ctx.attr.linkshared else []
    for linker_input in rest:
        for library in linker_input.libraries:
            file, library_flags = _library_flags(library)
            files.append(file)
            flags += library_flags
        files += linker_input.additional_inputs
        flags += linker_input.user_link_flags
    command = _command(features, ACTION_NAMES.cpp_link_executable, cc_common.create_link_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        user_link_flags = flags + ctx.fragments.cpp.linkopts,
    ))
    listing = _declare(ctx, "modules")
    ctx.actions.write(listing, "".join(["%d %s\n" % (module.group, module.mended.path) for module in modules]))
    files += [listing] + [module.mended for module in modules] + [module.slice for module in modules]
    ctx.actions.run(
        mnemonic = "ProfmendThinLink",
        executable = ctx.file._thin_link,
        tools = ctx.files._files,
        arguments = [ctx.file._command.path, listing.path, objects.path, merged.path] + command.line,
        env = command.environment,
        inputs = depset(files, transitive = [toolchain.all_files]),
        outputs = [objects, merged] + [module.bundle for module in modules],
    )

def _backends(ctx, toolchain, features, modules, llvm_options, use_pic):
    command = _command(features, ACTION_NAMES.c_compile, cc_common.create_compile_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        user_compile_flags = ctx.fragments.cpp.copts,
        use_pic = use_pic,
    ))
    for module in modules:
        ctx.actions.run(
            mnemonic = "ProfmendBackend",
            executable = ctx.file._backend,
            arguments = [module.mended.path] + command.line + ["@" + llvm_options.path],
            env = command.environment,
            inputs = depset([module.mended, module.bundle, llvm_options], transitive = [toolchain.all_files]),
            outputs = [module.compiled],
        )

def _distributed_objects_impl(ctx):
    toolchain = find_cc_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features + ["thin_lto"],
    )
    library = ctx.attr.library
    use_pic = ctx.attr.linkshared or toolchain.needs_pic_for_dynamic_libraries(feature_configuration = features)
    modules, rest = _split_inputs(ctx, library[CcInfo].linking_context, use_pic)
    shapes, llvm_options, objects, merged = [_declare(ctx, name) for name in ["shapes", "llvm-options", "objects", "merged.o"]]

    _mend(ctx, modules, shapes, llvm_options)
    _thin_link(ctx, toolchain, features, modules, rest, objects, merged)
    _backends(ctx, toolchain, features, modules, llvm_options, use_pic)
    with_shapes = _declare(ctx, "merged-with-shapes.o")
    ctx.actions.run(
        mnemonic = "ProfmendShapes",
        executable = toolchain.objcopy_executable,
        arguments = ["--add-section", ".debug.profmend=" + shapes.path, merged.path, with_shapes.path],
        inputs = depset([shapes, merged], transitive = [toolchain.all_files]),
        outputs = [with_shapes],
    )
    compiled = cc_common.create_linker_input(
        owner = ctx.label,
        user_link_flags = ["-fuse-ld=lld", "-Wl,@" + objects.path, with_shapes.path],
        additional_inputs = depset([objects, with_shapes] + [module.compiled for module in modules]),
    )
    return [
        CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([compiled] + rest))),
        DefaultInfo(runfiles = library[DefaultInfo].default_runfiles),
    ]

distributed_objects = rule(
    implementation = _distributed_objects_impl,
    attrs = PROFILE_ATTRIBUTES | {
        "library": attr.label(providers = [CcInfo]),
        "linkshared": attr.bool(),
        "_backend": attr.label(default = ":backend.sh", allow_single_file = True),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
        "_thin_link": attr.label(default = ":thin_link.sh", allow_single_file = True),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)
