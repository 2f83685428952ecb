# A hot target of an indirect call is promoted once, however many passes get the chance.
source "$(dirname "$0")/stage.bash"

cat >pointers.cc <<'END'
extern "C" {
volatile int sink;
void first(void *) { sink = 1; }
void second(void *) { sink = 2; }
void site(void (*pointer)(void *)) { pointer(0); }
}
END
cat >virtuals.cc <<'END'
#define NAMED(name) __asm__(#name)
extern volatile int sink;
struct Base { virtual void run() = 0; };
struct First : Base { void run() override NAMED(first); };
struct Second : Base { void run() override NAMED(second); };
void First::run() { sink = 1; }
void Second::run() { sink = 2; }
extern "C" void site(Base *object) { object->run(); }
END
echo 'extern volatile int sink; extern "C" void elsewhere(void *) { sink = 3; }' >elsewhere.cc
# The compiler's profile makes it promote `first`. The link's also has `elsewhere`, from another module.
cat >old.txt <<'END'
site:2000:1000
 1: 1000
 2: first:1000
  1: 1000
  !CFGChecksum: @first
 !CFGChecksum: @site
END
cat >new.txt <<'END'
site:2000:1000
 1: 1000
 2: 1000 first:600 elsewhere:390 second:10
 !CFGChecksum: @site
first:600:600
 1: 600
 !CFGChecksum: @first
elsewhere:390:390
 1: 390
 !CFGChecksum: @elsewhere
END

# promoted LTO OBJECT [OPTION...]: the targets that `site` compares with once all promotion is over.
promoted() {
  link_with lld profile=new.prof quiet=yes -flto="$1" -shared -Wl,-Bsymbolic "${@:2}" elsewhere.o -o a.so \
    -Wl,--thinlto-jobs=1,-mllvm,-print-after=pgo-icall-prom,-mllvm,-filter-print-funcs=site 2>printed.ll
  sed -n 's/.*icmp eq ptr %[0-9a-z]*, @\([a-z]*\).*/\1/p' printed.ll | sort | xargs
}
check() {
  local found
  found=$(promoted "${@:2}")
  [ "$found" = "$1" ] || fail "${*:2}: compares with '$found', not '$1'"
}

for source in pointers virtuals; do
  for lto in thin full; do
    flags=("${CFLAGS[@]}" -flto="$lto" -fPIC -fno-semantic-interposition)
    clang "${flags[@]}" -c $source.cc elsewhere.cc
    with_checksums $source.o elsewhere.o <old.txt >old.prof
    with_checksums $source.o elsewhere.o <new.txt >new.prof
    check 'elsewhere first' $lto $source.o
    clang "${flags[@]}" -fprofile-sample-use=old.prof -c $source.cc -o profiled.o
    check 'elsewhere first' $lto profiled.o
  done
  # Only under full LTO does the compiler promote.
  check 'elsewhere first first' full profiled.o test-forget-promotions=yes
done

# A pass that promotes without a mark leaves only the comparison.
llvm-dis profiled.o -o - | sed '/^\^/d; s/\(call void %.*\), !prof ![0-9]*/\1/' | llvm-as -o unmarked.o
check 'elsewhere first' full unmarked.o
rewrite new.prof unmarked.o elsewhere.o
show unmarked.new site >site.ll
expect site.ll "\"VP\", i32 0, i64 400, i64 $(guid first), i64 -1, i64 $(guid elsewhere), i64 390"
expect site.ll 'br i1 .*"branch_weights", i32 600, i32 400'
