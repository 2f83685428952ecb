# profmend-min-matched fails the link below its share, names the losses, and still writes the report.
# shellcheck source=report.bash
source "$(dirname "$0")/report.bash"
write_stale_program

for linker in lld bfd; do
  link_with $linker profile=app.prof min-matched=70 cache=cache app.o -o app
  rm app
  refused '70.0% of the samples matched, under profmend-min-matched=70.5' \
    link_with $linker profile=app.prof min-matched=70.5% cache=cache report=$linker.txt emit=mended.prof app.o -o app
  expect refused.log '30.00%  </script>'
  expect $linker.txt '^Lost'
  if [ -e app ] || [ -e mended.prof ]; then fail "a failed link left output"; fi
done
