# Instantiations that look alike each keep their own counts when the template gains a defaulted parameter.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

# siblings COUNT ARGUMENTS: ARGUMENTS spells those of instantiation $i.
siblings() {
  local i
  {
    echo 'volatile int sink; template <int> struct tag {};'
    echo 'template <class A, class B, int N EXTRA> __attribute__((noinline)) void work(int x) { if (x) sink = x; }'
    echo 'void (*table[])(int) = {'
    for ((i = 1; i <= $1; i++)); do echo "work<${2//@/$i}>,"; done
    echo '};'
  } >app.cc
  clang++ "${CFLAGS[@]}" -DEXTRA= -c app.cc -o old.o
  clang++ "${CFLAGS[@]}" '-DEXTRA=, class = void' -c app.cc -o new.o
  llvm-nm -j old.o | grep work | awk '{ print $1 ":" 2 * NR ":" NR "\n 1: " NR "\n 3: " NR "\n !CFGChecksum: @" $1 }' |
    with_checksums old.o >app.prof
  profmend report --profile=app.prof -o report.json new.o
  python3 - "$1" <<'END'
import json, sys
report = json.load(open("report.json"))
assert report["matched_percent"] == 100 and len(report["functions"]) == int(sys.argv[1]), report["samples"]
for each in report["functions"]:
    assert each["new"]["name"].replace(", void>", ">").replace(" >", ">") == each["old"]["name"].replace(" >", ">"), each
END
}
siblings 3 'int, long, @'
siblings 500 'int, long, @'
siblings 500 'tag<@ / 20>, tag<@ % 20>, 0'
siblings 1000 'tag<@ / 100>, tag<@ / 10 % 10>, @ % 10'
