# The profile and the program's shapes are freed before lld's backends start.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

[ -z "${PROFMEND_SANITIZE:-}" ] || skip "AddressSanitizer holds on to freed memory"
write_two_modules
awk 'BEGIN { for (i = 0; i < 100000; i++) printf "f%d:30:1\n 1: 10\n 2: g:20\n  1: 20\n  !CFGChecksum: 7\n !CFGChecksum: 7\n", i }' >>app.prof
cat >spy-lld <<'END'
#!/bin/sh
awk '/VmHWM|VmRSS/ { print $2 }' /proc/$PPID/status | xargs >memory.txt
exec ld.lld "$@"
END
chmod +x spy-lld
link_with "$PWD/spy-lld" profile=app.prof main.o work.o -o app 2>link.log
read -r peak now <memory.txt
((peak > 50000 && now < peak / 4)) || fail "ld.profmend still holds $now kB of $peak"
