#!/usr/bin/env bash
# Whatever llvm-profdata writes we read, and whatever we write it reads, with the same counts and summary.
# shellcheck source=test/e2e/common.bash
source "$(dirname "$0")/common.bash"

same() {
  diff <(llvm-profdata merge --sample --text "$1") <(llvm-profdata merge --sample --text "$2") || fail "$1 and $2 differ"
}

summary() {
  llvm-profdata show --sample --detailed-summary "$1" | sed -n '/^Total functions/,$p' | grep .
}

help=$(llvm-profdata merge --help-hidden)
for name in lines probes contexts; do
  # LLVM 19 knows neither vtables nor !Flat in text.
  grep -Ev 'vtables|!Flat' "$SOURCE_ROOT/test/fuzz/seeds/profile/$name.prof" >in.prof
  for options in --format=text --format=extbinary --compress; do
    profmend convert in.prof -o ours "$options"
    same in.prof ours
  done

  llvm-profdata merge --sample --extbinary in.prof -o theirs
  summary ours >our.summary
  summary theirs | diff - our.summary

  layouts=(--extbinary '--extbinary --compress-all-sections' '--extbinary --use-md5')
  [[ $name == contexts || $help != *split-layout* ]] || layouts+=('--extbinary --split-layout')
  [ $name != lines ] || layouts+=(--binary)
  for layout in "${layouts[@]}"; do
    # shellcheck disable=SC2086
    llvm-profdata merge --sample $layout in.prof -o theirs
    profmend convert theirs -o ours
    same theirs ours
  done
done

printf 'used\nnever_run\n' >symbols
llvm-profdata merge --sample --extbinary --profile-isfs --prof-sym-list=symbols in.prof -o theirs
profmend convert theirs -o ours
llvm-profdata show --sample --show-prof-sym-list ours >shown
expect shown '^never_run$'
llvm-profdata show --sample --show-sec-info-only ours >shown
expect shown 'fs-discriminator'
profmend convert theirs -o text --format=text 2>note
expect note 'no place for the symbol list, the flow-sensitive flag'

if [[ $help == *extbinary-write-vtable-type-prof* ]]; then
  cp "$SOURCE_ROOT/test/fuzz/seeds/profile/lines.prof" in.prof
  llvm-profdata merge --sample --extbinary --extbinary-write-vtable-type-prof in.prof -o theirs
  profmend convert theirs -o ours
  same in.prof ours
  llvm-profdata merge --sample --text ours >shown
  expect shown 'vtables _ZTV4Http:400'
fi
