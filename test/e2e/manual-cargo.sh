#!/usr/bin/env bash
# The commands of docs/cargo.md, on a program that spends its time in the standard library's collections.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

command -v cargo >/dev/null || skip "Cargo is not installed"
(($(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p') <= $(llvm-config --version | cut -d. -f1))) ||
  skip "rustc's LLVM is newer than profmend's"
mkdir src .cargo
printf '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
cat >src/main.rs <<'END'
use std::collections::{BTreeMap, HashMap};
fn main() {
    let mut total = 0;
    for round in 0..200u64 {
        let text: String = (0..20000u64).map(|i| format!("{} ", (i * 2654435761 + round) % 9973)).collect();
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for word in text.split_whitespace() { *counts.entry(word).or_default() += 1; }
        total += counts.into_iter().collect::<BTreeMap<_, _>>().len();
    }
    println!("{total}");
}
END
write_from_page cargo.md .cargo/config.toml
blocks cargo.md '// build.rs' >build.rs
export CARGO_NET_OFFLINE=true
run_page cargo.md
expect page.log 'app.prof: samples .* 0\.[0-9]% lost'
reject page.log 'no line tables'

cargo build --release >build.log 2>&1
reject build.log Compiling
profmend convert profiles/app.prof --format=text -o new.prof
mv new.prof profiles/app.prof
cargo build --release >build.log 2>&1
expect build.log 'Compiling app'
