#!/usr/bin/env bash
# `profmend show` describes a profile, and one function over all its contexts.
# shellcheck source=test/e2e/common.bash
source "$(dirname "$0")/common.bash"

cat >app.prof <<'END'
[main]:10:1
 1: 10
[main:2 @ _Z4worki]:60:6
 1: 60
[main:3 @ _Z4worki]:30:3
 1: 30
END
profmend show app.prof --top=1 >shown
expect shown '^kind: +line-based, context-sensitive$'
expect shown '^ 90.0% +90 +9 +2  work\(int\)$'
reject shown 'main'

profmend convert app.prof -o hashed.prof --md5-names
for arguments in 'app.prof --function=work' 'app.prof --function=work(int)' 'hashed.prof --function=_Z4worki'; do
  # shellcheck disable=SC2086
  profmend show $arguments >shown
  expect shown '^ 1: 90$'
done
refused "app.prof: no function is named 'rest'" profmend show app.prof --function=rest
