# The mended profile and the report do not depend on the number of threads.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

# release PREFIX GUARD: 600 functions, each of which calls an earlier one.
release() {
  awk -v prefix="$1" -v guard="$2" 'BEGIN {
    print "volatile int sink; void " prefix "0(int x) { sink = x; }"
    for (i = 1; i < 600; i++)
      printf "__attribute__((noinline)) void %s%d(int x) { %s if (x & %d) %s%d(x); sink = %d; }\n",
        prefix, i, i % 3 ? "" : guard, i, prefix, i / 2, i
    printf "int main(int count, char **words) {"
    for (i = 300; i < 600; i++) printf " %s%d(count + %d);", prefix, i, i
    print " }" }' >app.c
  clang "${CFLAGS[@]}" -O0 -Xclang -disable-O0-optnone -c app.c
}
release step ''
link_with lld count=yes -Wl,--lto-O0 app.o -o app
profmend record -q -o app.prof ./app
release stage 'if (x < 0) sink++;'
for jobs in 1 5; do
  profmend mend --profile=app.prof --jobs=$jobs --min-matched=90 --report=$jobs.json -o $jobs.prof app.o
done
cmp 1.prof 5.prof
cmp 1.json 5.json
