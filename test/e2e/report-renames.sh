# A rename file overrules the matcher, and LLVM's remapping rules pair what it would not.
# shellcheck source=report.bash
source "$(dirname "$0")/report.bash"
write_stale_program

mend_with() {
  profmend mend --profile=app.prof --renames="$1" --format=text --report=report.txt -o mended.prof app.o 2>log
}

echo 'text::parse -> -' >forbid.txt
mend_with forbid.txt
expect report.txt 'excluded by the rename file'
expect log '80.0% lost'

printf 'nothing -> main\n' >unknown.txt
mend_with unknown.txt
expect log "warning: unknown.txt:1: the profile has no function 'nothing'"

sed -i 's/_ZN4text5parseEi/_ZN3old4readEi/' app.prof
printf '# From -fprofile-remapping-file\r\nname\tN3old4readE N4text5parseE\r\n\r\ntype i l\r\n' >rules.map
mend_with rules.map
expect report.txt 'named in the rename file'
expect mended.prof '^_ZN4text5parseEl:'

printf '\nname 3old unmangled\n' >bad.map
refused "bad.map:2: .*'unmangled'" profmend report --profile=app.prof --renames=bad.map app.o
