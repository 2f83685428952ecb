#!/usr/bin/env bash
# Dependency files, maps and errors name the user's files, whatever their names.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
folder='für a=b (1) [x]*'
mkdir "$folder"
llvm-ar rcs "$folder/libwork.a" work.o
cp main.o "$folder/m=ain #1.o"
cp left.prof 'my $ profile #1'
stock_link lld main.o old.o native.o -o old
printf '"%s"\n' "$folder/m=ain #1.o" "-L$folder" -lwork native.o >inputs.rsp

for linker in "${LINKERS[@]}"; do
  link "$linker" "$(option 'profile=my $ profile #1')" -Wl,@inputs.rsp -o "$folder/app"
  favours "$folder/app" left

  # Make reads the dependency file.
  link "$linker" "$(option 'profile=my $ profile #1')" "$(option binary=old)" -Wl,--dependency-file=app.d \
    main.o work.o native.o -o app
  printf 'app:\n\ttrue\ninclude app.d\n' >Makefile
  make -q app || fail "$linker: app is out of date at once:"$'\n'"$(cat app.d)"
  for input in 'my $ profile #1' old work.o; do
    ! make -q -W "$input" app || fail "$linker: app does not depend on $input"
  done
done

link lld "$(option profile=left.prof)" -Wl,-Map=app.map,--trace,--why-extract=why.txt -Wl,@inputs.rsp -o app >trace.txt
expect app.map 'für a=b \(1\) \[x\]\*/app.lto.libwork.a\(work.o at [0-9]+\).o:\(.text.hot.work\)'
expect trace.txt '^für a=b \(1\) \[x\]\*/libwork.a\(work.o\)$'
expect why.txt 'libwork.a\(work.o\)'
refused 'undefined symbol: left' link lld "$(option profile=left.prof)" main.o "$folder/libwork.a"
expect refused.log 'für a=b .*libwork.a\(work.o'
cat app.map trace.txt why.txt refused.log >all.txt
reject all.txt '/proc/self'
no_temporary_files
