# A link says in one line what became of the samples, and says why when it can do nothing.
source "$(dirname "$0")/stage.bash"

write_two_modules
mend() {
  profmend mend -o out.prof "$@" 2>log
}
mend --profile app.prof main.o work.o
[ "$(cat log)" = 'profmend: app.prof: samples 100.0% fresh, 0.0% mended, 0.0% lost' ] || fail "$(cat log)"
mend --profile app.prof --quiet main.o work.o
[ ! -s log ] || fail "not quiet"

clang "${LINE_CFLAGS[@]}" -c work.c -o lines.o
mend --profile app.prof --quiet main.o lines.o
expect log 'warning: app.prof is a probe-based profile, but lines.o has no pseudo-probes. Compile with -fpseudo'
printf 'work:100:10\n 1: 10\n' >lines.prof
mend --profile lines.prof main.o work.o
expect log 'line-based profile, but 2 of 2 modules, such as main.o, have pseudo-probes. Compile without'
clang "${CFLAGS[@]}" -g0 -c work.c -o bare.o
mend --profile app.prof main.o bare.o
expect log 'bare.o has no line tables.*Compile with -gline-tables-only'
clang -c work.c -o native.o
mend --profile app.prof native.o
expect log 'no input holds LLVM bitcode. Compile with -flto'
printf 'elsewhere:100:10\n 1: 10\n 2: 90\n 9: 5\n !CFGChecksum: 12345\n' >other.prof
mend --profile other.prof main.o work.o
expect log 'warning: .*other.prof.*(matches this program|of another program).*profmend record'
expect log '100.0% lost'

# Shapes beside the profile are found, and those of another build are not trusted.
sed 's/if (/if (sink > 7 \&\& rare(3) \&\& /' work.c | clang "${CFLAGS[@]}" -xc -c - -o changed.o
sed 's/if (/if (rare(3) \&\& /' main.c | clang "${CFLAGS[@]}" -xc -c - -o changed-main.o
profmend shapes changed-main.o changed.o -o app.prof.shapes
mend --profile app.prof main.o work.o
expect log 'the shapes in app.prof.shapes are not those of the binary.*profmend-binary'
rm app.prof.shapes out.prof

head -c 1000 work.o >short.o
printf 'main:10:1\n 1: many\n' >damaged.prof
refused 'short.o: bitcode is damaged or cut short' profmend mend --profile app.prof -o out.prof short.o
refused 'main.c: not an object file' profmend mend --profile app.prof -o out.prof main.c
refused 'missing.prof: cannot read' profmend mend --profile missing.prof -o out.prof main.o
refused 'damaged.prof.*2' profmend mend --profile damaged.prof -o out.prof main.o
refused 'would replace the input' profmend mend --profile app.prof -o ./app.prof main.o
refused 'would replace the input' profmend mend --profile app.prof -o main.o main.o
refused 'a whole profile, not a slice' profmend apply main.o --profile app.prof -o out.prof
[ ! -e out.prof ] || fail "a failed run left output"

# The writer's name, "LLVM22...", is in six-bit characters. Adding 7 to its first digit makes it far newer.
python3 - <<'END'
data = open("work.o", "rb").read()
bits = int.from_bytes(data, "little")
llvm = sum(code << 6 * i for i, code in enumerate((37, 37, 47, 38)))
start = next(at for at in range(400) if bits >> at & 0xffffff == llvm)
open("newer.o", "wb").write((bits + (7 << start + 24)).to_bytes(len(data), "little"))
END
refused 'newer.o: its bitcode is from LLVM [89][0-9], which is newer.*Compile with clang' \
  profmend mend --profile app.prof -o out.prof newer.o
