#!/usr/bin/env bash
# Signals, a full disk and parallel links give an error or the right output, and no litter.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
inputs=("$(option profile=left.prof)" main.o work.o native.o)
mkfifo stall.prof

# A linker that gets as far as its output, and then waits to be interrupted.
mkdir slow
for linker in gold lld; do
  cat >slow/ld.$linker <<EOF
#!/bin/sh
$(command -v ld.$linker) "\$@"
[ -e app ] || exit 0
touch "\$TMPDIR/litter"
echo >stall.prof
exec sleep 60
EOF
  chmod +x slow/ld.$linker
done

# interrupt SIGNAL LINKER PROFILE: signals ld.profmend alone, once something has opened the pipe.
interrupt() {
  local command status=0
  eval "command=($(clang -### -O2 -flto=thin -fuse-ld=profmend "$(option linker="$2")" "$(option profile="$3")" \
    main.o work.o native.o -o app 2>&1 | tail -n 1))"
  env --default-signal "${command[@]}" 2>link.log &
  if [ "$3" = stall.prof ]; then exec 3>stall.prof; else exec 3<stall.prof; fi
  kill -"$1" $!
  wait $! || status=$?
  exec 3>&-
  [ "$(kill -l $status)" = "$1" ] || fail "$2: status $status after SIG$1"
  [ ! -e app ] || fail "$2 left an output after SIG$1"
  no_temporary_files
}

for linker in gold bfd lld; do
  interrupt INT $linker stall.prof
done
for linker in gold lld; do
  interrupt INT "$PWD/slow/ld.$linker" left.prof
  interrupt TERM "$PWD/slow/ld.$linker" left.prof
done

# within KIB COMMAND...: no file can grow past that size, as on a full disk.
within() (
  trap '' XFSZ
  ulimit -f "$1"
  "${@:2}"
)

for linker in "${LINKERS[@]}"; do
  for size in 1 3; do
    refused 'error|ERROR' within $size link "$linker" "${inputs[@]}" -o app
    [ ! -e app ] || fail "$linker left an output on a full disk"
    no_temporary_files
  done
  refused 'missing/' link "$linker" "${inputs[@]}" -o missing/app
  no_temporary_files
  TMPDIR=/proc/none refused '/proc/none: cannot make a temporary folder' link "$linker" "${inputs[@]}" -o app

  # A cache that cannot be written, whoever runs the test.
  link "$linker" "${inputs[@]}" "$(option cache=/proc/none)" -o expected
  expect link.log 'not cached'

  links=()
  for number in 1 2 3 4; do
    link "$linker" "${inputs[@]}" "$(cache_option "$linker" "shared-$linker")" -o parallel$number &
    links+=($!)
  done
  for number in 1 2 3 4; do
    wait "${links[number - 1]}"
    cmp expected parallel$number
  done
done
no_temporary_files
