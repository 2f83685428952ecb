# The cache saves the workers' time and never changes a result.
source "$(dirname "$0")/stage.bash"

write_two_modules
copy_prefix counted
replace_worker counted "echo >>'$PWD/started'; exec '$PROFMEND_PREFIX/lib/profmend/profmend-worker'"
PATH=$PWD/counted/bin:$PATH
relink() {
  rm -f started
  link_with lld -Bcounted/bin profile=app.prof main.o work.o "$@"
}

relink emit=plain.prof -o plain 2>plain.log
relink cache=a/cache emit=app.out -o app 2>/dev/null
[ -e started ] || fail "the first link needs a worker"
rm app.out
relink cache=a/cache emit=app.out -o app 2>app.log
[ ! -e started ] || fail "an unchanged link started a worker"
cmp plain app
cmp plain.prof app.out
sed 's/ in plain$/ in app/' plain.log | cmp - app.log

# Cut short, overwritten, emptied.
damages=('truncate -s 40' 'sed -i s/a/b/' 'truncate -s 0')
count=0
for entry in a/cache/profmend-*; do ${damages[count++ % 3]} "$entry"; done
for i in 1 2 3; do relink cache=a/cache quiet=yes -o together$i & done
wait
for i in 1 2 3; do cmp plain together$i; done

# A link that is killed as soon as it has begun to fill the cache.
mkdir killed
set -m
TMPDIR=$PWD relink cache=killed -o victim 2>/dev/null &
set +m
until compgen -G 'killed/profmend-*' >/dev/null || ! kill -0 $! 2>/dev/null; do :; done
kill -KILL -- -$! 2>/dev/null || true
wait $! 2>/dev/null || true
relink cache=killed quiet=yes -o app
cmp plain app

touch file
relink cache=file/cache -o app 2>log
expect log 'warning: results were not cached: file/cache'
cmp plain app

# Old entries go, with what killed links left. Other files stay.
old=a/cache/profmend-0123456789abcdef0123456789abcdef
touch -d '8 days ago' $old $old.0123.tmp a/cache/{notes.txt,profmend-notes,profmend.pruned}
relink cache=a/cache quiet=yes emit=other.out -o app
ls a/cache >left
reject left 0123456789abcdef
expect left notes.txt
expect left profmend-notes
[ "$(grep -c '^profmend-[0-9a-f]\{32\}$' left)" -ge 5 ] || fail "fresh entries were pruned"

# A cache that is too small keeps the last link's entries, and no others.
relink cache=small cache-size=1K quiet=yes -o app
ls small >own
mv small/profmend.pruned stamp
head -c 100 /dev/zero >small/profmend-0123456789abcdef0123456789abcdef
relink cache=small cache-size=1K quiet=yes emit=other.out -o app
ls small >left
reject left 0123456789abcdef
[ "$(wc -l <own)" -ge 5 ] || fail "a link pruned its own entries"
[ "$(comm -23 own left | wc -l)" = 1 ] || fail "only the first link's whole run should be gone"
