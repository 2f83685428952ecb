# `profmend compare` measures proportions, whatever the scale and nesting.
# shellcheck source=common.bash
source "$(dirname "$0")/common.bash"

printf 'main:100:0\n 1: 20\n 2: 30 _Z4leafv:30\n_Z4leafv:50:30\n 1: 30\n 2: 20\n' >a.prof
printf 'main:700:0\n 1: 200\n 2: _Z4leafv:500\n  1: 300\n  2: 200\n' >nested.prof
profmend compare a.prof nested.prof >same.txt
expect same.txt '^overlap: +100.0%'
reject same.txt difference

printf 'main:100:0\n 1: 20\n 2: 30 other:30\n_Z4leafv:40:30\n 1: 10\n 2: 30\nother:10:0\n 1: 10\n' >b.prof
profmend compare a.prof b.prof >different.txt
expect different.txt '^overlap: +80.0%'
expect different.txt '^of functions: +90.0%'
expect different.txt '^of call edges: +0.0%'
expect different.txt '^ +15.00% +50.00% +40.00%  leaf\(\)$'
expect different.txt '^ +5.00% +0.00% +10.00%  other  \(only in B\)$'

printf 'main:1:0\n 1: 1\n !CFGChecksum: 1\n' >probes.prof
sed 's/Checksum: 1/Checksum: 2/' probes.prof >edited.prof
profmend compare probes.prof edited.prof >edited.txt
expect edited.txt '^overlap: +0.0%'
expect edited.txt 'main  \(other code\)'
refused 'probes.prof is probe-based and a.prof is line-based' profmend compare a.prof probes.prof
refused 'absent.prof' profmend compare a.prof absent.prof
