# The output does not depend on the workers, and a worker that fails costs only a clear message.
source "$(dirname "$0")/stage.bash"

write_two_modules
# Several workers start only for enough bitcode.
for i in 1 2 3; do
  printf 'const char text%d[] = "%s";\n' $i "$(head -c 300000 /dev/zero | tr '\0' x)" >data$i.c
done
clang "${CFLAGS[@]}" -c data?.c
for jobs in 1 4; do
  link_with lld profile=app.prof quiet=yes jobs=$jobs emit=$jobs.prof main.o work.o data?.o -o app$jobs
done
cmp app1 app4
cmp 1.prof 4.prof

# Workers read their bitcode from files, and get that of a pipe all the same.
profmend scan main.o -o file.scan
profmend scan <(cat main.o) -o pipe.scan
profmend scan /dev/stdin -o input.scan <main.o
cmp file.scan pipe.scan
cmp file.scan input.scan

copy_prefix broken
replace_worker broken 'kill -SEGV $$'
refused 'main.o: profmend.s worker was killed by a signal: Segmentation fault' \
  broken/bin/profmend mend --profile app.prof -o out.prof main.o work.o
[ ! -e out.prof ] || fail "a failed run left output"

# Without a profile only the shapes are at stake.
PATH=$PWD/broken/bin:$PATH link_with gold -Bbroken/bin main.o work.o -o app 2>log
expect log 'warning: .*cannot be scanned.*main.o'
./app

rm broken/lib/profmend/profmend-worker
refused 'cannot start .*profmend-worker: No such file' broken/bin/profmend scan main.o -o main.scan
