# Two modules define one inline function differently. Only the copy that the profile fits gets its counts.
source "$(dirname "$0")/stage.bash"

cat >shared.cc <<'END'
extern "C" {
void left(), right();
__attribute__((noinline)) inline void shared(int x) {
#ifdef GUARD
  if (x > 100) right();
#endif
  if (x) left(); else right();
}
void USER(int x) { shared(x); }
}
END
clang "${CFLAGS[@]}" -DUSER=first -c shared.cc -o first.o
clang "${CFLAGS[@]}" -DUSER=second -DGUARD -c shared.cc -o second.o
with_checksums first.o >a.prof <<'END'
shared:3000:1000
 1: 1000
 2: 990
 4: 10
 6: 1000
 !CFGChecksum: @shared
END
rewrite a.prof first.o second.o
show first.new shared >first.ll
expect first.ll '"branch_weights", i32 10, i32 990'
show second.new shared >second.ll
reject second.ll branch_weights
expect shown.ll profile-checksum-mismatch
