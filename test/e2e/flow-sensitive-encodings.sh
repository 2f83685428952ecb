# Base discriminators have two encodings. Any mix of them in profile and module gives the same weights.
source "$(dirname "$0")/stage.bash"

cat >a.c <<'END'
void left(void), right(void), after(void);
void choose(int x) {
  if (x) left(); else right();
  after();
}
END
clang "${LINE_CFLAGS[@]}" -c a.c -o prefixed.o
clang "${LINE_CFLAGS[@]}" -mllvm -enable-fs-discriminator -c a.c -o plain.o
# profile LEFT RIGHT EXTRA: the discriminators of the two calls, and of a second copy of the last line.
profile() {
  printf 'choose:3000:1000\n 1: 1000\n 1.%d: 990 left:990\n 1.%d: 10 right:10\n 2: 600\n 2.%d: 400\n' "$@"
}
profile 1 2 1 | sed '$d; s/600/1000/' >ordinary.prof
profile 1 2 $((1 << 14)) >counted.prof
profile 2 4 $((6 << 14)) >hashed.prof

for name in ordinary counted hashed; do
  for object in prefixed plain; do
    link_with lld profile=$name.prof quiet=yes -shared -Wl,--save-temps=opt $object.o -o a.so
    show $object.o*opt.bc >linked.ll
    expect linked.ll 'call void @left.*"branch_weights", i32 990\}'
    expect linked.ll 'call void @right.*"branch_weights", i32 10\}'
  done
  profmend mend --profile $name.prof --quiet -o /dev/null --emit-llvm-options $name.options plain.o
done
reject ordinary.options fs-discriminator
expect counted.options improved-fs-discriminator
expect hashed.options enable-fs-discriminator
reject hashed.options improved-fs-discriminator
