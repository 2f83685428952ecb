#!/usr/bin/env bash
# A thin archive may have more members than a process may have mappings.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
echo '' | clang -c -xc - -o empty.o
python3 - <<'END'
import os
names = [("work.o", os.path.getsize("work.o"))] + [("empty.o", os.path.getsize("empty.o"))] * 66000
with open("wide.a", "w") as archive:
    archive.write("!<thin>\n")
    table = "work.o/\nempty.o/\n\n"
    archive.write(f"{'//':<48}{len(table):<10}`\n{table}")
    for name, size in names:
        archive.write(f"{'/' + str(table.index(name)):<16}{0:<12}{0:<6}{0:<6}{644:<8}{size:<10}`\n")
END
link lld "$(option profile=right.prof)" main.o wide.a native.o -o app
favours app right
profmend mend --profile=right.prof -o mended.prof main.o wide.a 2>log
expect log '100.0% mended'
