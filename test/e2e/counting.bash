# Helpers for the tests of counting binaries.
# shellcheck source=stage.bash
source "$(dirname "${BASH_SOURCE[0]}")/stage.bash"

cat >keep.h <<'END'
#define KEEP __attribute__((noinline))
static volatile long sink;
END
COUNT_CFLAGS=("${LINE_CFLAGS[@]}" -fpseudo-probe-for-profiling -w -D_GNU_SOURCE -include keep.h)
export COUNT_CFLAGS

# count [OPTION...] COMMAND...: writes app.prof, as text.
count() {
  profmend record --format=text -o app.prof "$@" 2>record.log
}

# entered PROFILE FUNCTION TIMES: by the head count of the function's own profile.
entered() {
  expect "$1" "^$2:[0-9]+:$3$"
}
