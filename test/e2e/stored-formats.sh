# Shapes that any release stored still mend, and a report still has all that version 1 of its JSON had.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

cp "$SOURCE_ROOT"/test/stored/* .
clang "${CFLAGS[@]}" -fPIC -DNEW -c step.c
for shapes in version-{1,2}.shapes; do
  profmend mend --profile=step.prof --binary="$shapes" --min-matched=100 --format=text -o mended.prof step.o
  [ "$(grep '^ [0-9]' mended.prof | tr -d '\n')" = ' 1: 1000 2: 10 5: 1000 6: 990 7: 1000' ] ||
    fail "with $shapes: $(cat mended.prof)"
  link_with lld profile=step.prof binary="$shapes" min-matched=100 -shared step.o -o libstep.so
done
refused 'min-matched' profmend mend --profile=step.prof --min-matched=100 -o mended.prof step.o

profmend report --profile=step.prof --binary=version-1.shapes -o report.json step.o
python3 - <<'END'
import json
def holds(ours, stored, key=None):
    if isinstance(stored, dict):
        return all(name in ours and holds(ours[name], value, name) for name, value in stored.items())
    if isinstance(stored, list):
        return len(ours) == len(stored) and all(map(holds, ours, stored))
    return type(ours) is type(stored) if key in ("confidence", "how") else ours == stored
assert holds(json.load(open("report.json")), json.load(open("version-1.json")))
END
