# Rust generics keep their counts under a new crate id, also with line tables only.
# shellcheck source=weights.bash
source "$(dirname "$0")/weights.bash"

command -v rustc >/dev/null || skip "rustc is not installed"
(($(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p') <= $(llvm-config --version | cut -d. -f1))) ||
  skip "rustc's LLVM is newer than profmend's"
cat >walk.rs <<'END'
#![no_std]
#[panic_handler] fn on_panic(_: &core::panic::PanicInfo) -> ! { loop {} }
extern "C" { fn note(x: i64); fn rare(x: i64); }
pub trait Step { fn next(&self, mask: i64) -> i64; }
pub struct Wide(i32);
pub struct Narrow(u16);
#[inline(always)] fn low(value: i64, mask: i64) -> bool { value.wrapping_mul(1) & mask == 0 }
impl Step for Wide {
    #[inline(never)]
    fn next(&self, mask: i64) -> i64 {
        if low(self.0.into(), mask) {
            unsafe { rare(1) };
            return 3;
        }
        unsafe { note(2) };
        5
    }
}
impl Step for Narrow {
    #[inline(never)]
    fn next(&self, mask: i64) -> i64 { if low(self.0.into(), mask) { unsafe { rare(3) }; } 7 }
}
#[inline(never)]
fn walk<T: Into<i64>>(value: T, mask: i64) -> i64 {
    if low(value.into(), mask) {
        unsafe { rare(4) };
        return 3;
    }
    unsafe { note(5) };
    5
}
#[no_mangle]
pub extern "C" fn drive(n: i32, seldom: i64, always: i64) -> i64 {
    let mut sum = 0i64;
    for i in 0..n {
        sum = sum.wrapping_add(walk(i, seldom)).wrapping_add(Wide(i).next(seldom));
        sum = sum.wrapping_add(walk(i as u16, always));
        if seldom < 0 {
            sum = sum.wrapping_add(Narrow(i as u16).next(always));
        }
    }
    sum
}
END
echo 'long drive(int, long, long); volatile long a = 63, b; int main(void) { a = drive(10000000, a, b); }' >main.c
compile lines --target=x86_64-unknown-linux-gnu main.c leaf.c
for debug in 1 line-tables-only; do
  for id in one two; do
    rustc -O --crate-type=lib --emit=obj -Cpanic=abort -Clinker-plugin-lto -Cdebuginfo=$debug -Cmetadata=$id \
      -Ccodegen-units=1 walk.rs -o $id.o
  done
  link_with lld one.o main.o leaf.o -o old
  record ./old
  for id in one two; do
    relink lld $id.o main.o leaf.o
    loses_under 3
    is_neutral $id.o.4.opt.bc '[^(]*Narrow[^(]*next[^("]*'
    for symbol in $(llvm-nm -j $id.o | grep 4walk4walk); do weight $id.o.4.opt.bc "${symbol}[.a-z0-9]*"; done | sort -n | xargs >both.txt
    if [ $debug = 1 ]; then
      expect both.txt '^[0-9] (9[0-9]|100)$'
      weighs $id.o.4.opt.bc '[^(]*Wide[^(]*next[^("]*' 0 10
    else
      # With line tables alone, llvm-profgen leaves out the functions that have nothing inlined.
      expect both.txt '^(none )?[0-9]( none| 50| 9[0-9]| 100)?$'
    fi
  done
done
