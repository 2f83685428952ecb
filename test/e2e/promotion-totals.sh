# For random histories and random targets: each promoted target is marked and not live, the total is the sum of
# the other targets, and the hottest of those are listed in order. Counts past 32 bits are scaled down together,
# and none becomes zero.
source "$(dirname "$0")/stage.bash"

cat >sites.py <<'END'
import hashlib, random, re, sys

TARGETS = [f"t{i}" for i in range(6)]
MARK = -1
LARGE = 2**int(sys.argv[2])
rng = random.Random(2024)
SITES = [(f"site{i}", rng.sample(TARGETS, rng.randint(0, 3)),
          {name: rng.choice([1, 10, 1000, LARGE]) * rng.randint(1, 9) for name in rng.sample(TARGETS, rng.randint(1, 6))})
         for i in range(150)]


def guid(name):
    return int.from_bytes(hashlib.md5(name.encode()).digest()[:8], "little", signed=True)


def source():
    print("volatile int sink;")
    for number, name in enumerate(TARGETS):
        print(f"__attribute__((noinline)) void {name}(void) {{ sink = {number}; }}")
    for name, promoted, _ in SITES:
        guards = "".join(f"if (p == {target}) sink = {10 + i}; else " for i, target in enumerate(promoted))
        print(f"void {name}(void (*p)(void)) {{\n{guards}\np();\n}}")


def profile():
    for name, _, counts in SITES:
        total = sum(counts.values())
        print(f"{name}:{total}:{total}\n 2: {total}", *(f"{t}:{n}" for t, n in counts.items()))


def check():
    text = sys.stdin.read()
    most = max(sum(counts.values()) for _, _, counts in SITES)
    factor = 1 if most < 2**32 else (2**30 - 1) / most
    for name, promoted, counts in SITES:
        body = re.search(rf"@{name}\(.*?\n}}", text, re.S)[0]
        total, *rest = map(int, re.findall(r"i64 (-?\d+)", re.search(r'"VP".*', body)[0]))
        entries = list(zip(rest[::2], rest[1::2]))
        live = {guid(target): max(1, round(count * factor)) for target, count in counts.items() if target not in promoted}
        marks, listed = entries[:len(promoted)], entries[len(promoted):]
        assert sorted(marks) == sorted((guid(target), MARK) for target in promoted), name
        assert total == sum(live.values()), name
        assert all(live[target] == count for target, count in listed), name
        assert [count for _, count in listed] == sorted(live.values(), reverse=True)[:3], name


globals()[sys.argv[1]]()
END
for bits in 26 40; do
  python3 sites.py source $bits >a.c
  python3 sites.py profile $bits >a.prof
  clang "${LINE_CFLAGS[@]}" -c a.c
  rewrite a.prof a.o
  show a.new | python3 sites.py check $bits
done
