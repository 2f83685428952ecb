; The runtime of a counting binary. It is IR, so that it serves every target without a compiler, and it joins one
; module of the link. runtime.c defines %size and the constants that depend on the target before this text.
;
; Each running thread counts in a file of its own, which is mapped shared, so no count is lost to a race or to the
; way the process ends. A thread takes the first file whose flock is free. The lock lasts as long as the mapping, so
; later processes use the same files again, and a folder holds only as many as there were threads at one time.
; A mapping is known by its bias: its distance from the counters section.

@__profmend_bias = hidden thread_local global %size 0
@__start_profmend_counters = external hidden global i8
@__stop_profmend_counters = external hidden global i8
@__start_profmend_tables = external hidden global i8
@__stop_profmend_tables = external hidden global i8
@__profmend_runtime_record = external hidden global i8
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 0, ptr @unload, ptr null}]

; Set while the runtime calls the C library, which the program may have replaced by counted code. It stays set in
; a thread that could get no file.
@is_busy = internal thread_local global i1 false

; The mutex guards all that follows it. It is larger than any pthread_mutex_t.
@mutex = internal global [16 x i64] zeroinitializer, align 16
@has_started = internal global i1 false
@has_warned = internal global i1 false
@has_key = internal global i1 false
@key = internal global i32 0
@binary_id = internal global i64 0
@free_list = internal global %size 0 ; The mappings of threads that have ended.
@last_mapped = internal global %size 0 ; Shared by the threads that can get no file, as after setuid.
@folder = internal global [4096 x i8] zeroinitializer
@path = internal global [4160 x i8] zeroinitializer

@variable = private constant [16 x i8] c"PROFMEND_COUNTS\00"
@default_folder = private constant [16 x i8] c"profmend-counts\00"
@counts_format = private constant [14 x i8] c"%s/%016llx.%u\00"
@tables_format = private constant [18 x i8] c"%s/%016llx.tables\00"
@warning = private constant [47 x i8] c"profmend: warning: cannot keep counts: %s: %m\0A\00"

declare ptr @__errno_location()
declare ptr @secure_getenv(ptr)
declare ptr @realpath(ptr, ptr)
declare ptr @strncpy(ptr, ptr, %size)
declare i32 @mkdir(ptr, i32 signext)
declare i32 @snprintf(ptr, %size, ptr, ...)
declare i32 @dprintf(i32 signext, ptr, ...)
declare i32 @open(ptr, i32 signext, ...)
declare i32 @close(i32 signext)
declare i32 @flock(i32 signext, i32 signext)
declare %size @lseek(i32 signext, %size, i32 signext)
declare %size @write(i32 signext, ptr, %size)
declare ptr @mmap(ptr, %size, i32 signext, i32 signext, i32 signext, %size)
declare i32 @pthread_atfork(ptr, ptr, ptr)
declare i32 @pthread_key_create(ptr, ptr)
declare i32 @pthread_key_delete(i32 signext)
declare i32 @pthread_setspecific(i32 signext, ptr)
declare i32 @pthread_setcancelstate(i32 signext, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)

define internal %size @distance(ptr %from, ptr %to) nounwind {
  %start = ptrtoint ptr %from to %size
  %end = ptrtoint ptr %to to %size
  %difference = sub %size %end, %start
  ret %size %difference
}

; The word of a mapping that links it into the free list.
define internal ptr @link_of(%size %bias) nounwind {
  %record = getelementptr i8, ptr @__profmend_runtime_record, %size %bias
  %word = getelementptr i64, ptr %record, %size 2
  ret ptr %word
}

; A hash of the ids in the counters section, in their order, so that files are never shared between two layouts.
define internal i64 @hash_layout() nounwind {
entry:
  br label %record
record:
  %at = phi ptr [@__start_profmend_counters, %entry], [%next, %record]
  %hash = phi i64 [0, %entry], [%mixed, %record]
  %id = load volatile i64, ptr %at
  %length_at = getelementptr i64, ptr %at, %size 1
  %length = load volatile i64, ptr %length_at
  %joined = xor i64 %hash, %id
  %mixed = mul i64 %joined, 1099511628211
  %words = add i64 %length, 2
  %next = getelementptr i64, ptr %at, i64 %words
  %left = call %size @distance(ptr %next, ptr @__stop_profmend_counters)
  %has_more = icmp sgt %size %left, 0
  br i1 %has_more, label %record, label %done
done:
  ret i64 %mixed
}

; The folder is made absolute at once, since the program may change its working folder.
define internal void @start() nounwind {
entry:
  store i1 true, ptr @has_started
  %id = call i64 @hash_layout()
  store i64 %id, ptr @binary_id
  %key_status = call i32 @pthread_key_create(ptr @key, ptr @end_thread)
  %has_key = icmp eq i32 %key_status, 0
  store i1 %has_key, ptr @has_key
  call i32 @pthread_atfork(ptr null, ptr null, ptr @start_child)
  %given = call ptr @secure_getenv(ptr @variable)
  %is_absent = icmp eq ptr %given, null
  %named = select i1 %is_absent, ptr @default_folder, ptr %given
  %first = load i8, ptr %named
  %is_empty = icmp eq i8 %first, 0
  %name = select i1 %is_empty, ptr @default_folder, ptr %named
  call i32 @mkdir(ptr %name, i32 signext 511)
  %resolved = call ptr @realpath(ptr %name, ptr @folder)
  %is_missing = icmp eq ptr %resolved, null
  br i1 %is_missing, label %missing, label %done
missing:
  call ptr @strncpy(ptr @folder, ptr %name, %size 4095)
  br label %done
done:
  ret void
}

define internal i32 @open_file(ptr %format, i32 %number) nounwind {
  %id = load i64, ptr @binary_id
  call i32 (ptr, %size, ptr, ...) @snprintf(ptr @path, %size 4160, ptr %format, ptr @folder, i64 %id, i32 signext %number)
  %flags = load i32, ptr @open_flags
  %file = call i32 (ptr, i32, ...) @open(ptr @path, i32 signext %flags, i32 signext 438)
  ret i32 %file
}

; Writes what the file lacks of a section. A full disk then shows here, and not as SIGBUS in the program.
define internal i1 @fill(i32 %file, ptr %start, ptr %stop) nounwind {
entry:
  %length = call %size @distance(ptr %start, ptr %stop)
  br label %check
check:
  %end = call %size @lseek(i32 signext %file, %size 0, i32 signext 2)
  %is_open = icmp sge %size %end, 0
  %left = sub %size %length, %end
  %is_short = icmp sgt %size %left, 0
  %goes_on = and i1 %is_open, %is_short
  br i1 %goes_on, label %extend, label %done
extend:
  %rest = getelementptr i8, ptr %start, %size %end
  %written = call %size @write(i32 signext %file, ptr %rest, %size %left)
  %has_grown = icmp sgt %size %written, 0
  br i1 %has_grown, label %check, label %done
done:
  %is_whole = phi i1 [%is_open, %check], [false, %extend]
  ret i1 %is_whole
}

; The holder of file 0 writes the tables.
define internal i1 @write_tables(i32 %number) nounwind {
entry:
  %is_first = icmp eq i32 %number, 0
  br i1 %is_first, label %write, label %done
write:
  %file = call i32 @open_file(ptr @tables_format, i32 0)
  %is_whole = call i1 @fill(i32 %file, ptr @__start_profmend_tables, ptr @__stop_profmend_tables)
  call i32 @close(i32 signext %file)
  br label %done
done:
  %ok = phi i1 [true, %entry], [%is_whole, %write]
  ret i1 %ok
}

; Maps the counters, in place of an earlier mapping unless %old is 0. Returns the bias, or 0.
define internal %size @map(%size %old, i32 %kind, i32 %file) nounwind {
  %is_new = icmp eq %size %old, 0
  %place = getelementptr i8, ptr @__start_profmend_counters, %size %old
  %wanted = select i1 %is_new, ptr null, ptr %place
  %fixed = select i1 %is_new, i32 0, i32 16
  %flags = or i32 %kind, %fixed
  %length = call %size @distance(ptr @__start_profmend_counters, ptr @__stop_profmend_counters)
  %mapped = call ptr @mmap(ptr %wanted, %size %length, i32 signext 3, i32 signext %flags, i32 signext %file, %size 0)
  %has_failed = icmp eq ptr %mapped, inttoptr (%size -1 to ptr)
  %bias = call %size @distance(ptr @__start_profmend_counters, ptr %mapped)
  %result = select i1 %has_failed, %size 0, %size %bias
  ret %size %result
}

define internal void @warn_once() nounwind {
entry:
  %has_warned = load i1, ptr @has_warned
  br i1 %has_warned, label %done, label %warn
warn:
  store i1 true, ptr @has_warned
  call i32 (i32, ptr, ...) @dprintf(i32 signext 2, ptr @warning, ptr @path)
  br label %done
done:
  ret void
}

; Maps the first file that nobody holds. Returns its bias, or 0.
define internal %size @claim_file(%size %old) nounwind {
entry:
  br label %try
try:
  %number = phi i32 [0, %entry], [%following, %held]
  %file = call i32 @open_file(ptr @counts_format, i32 %number)
  %is_open = icmp sge i32 %file, 0
  br i1 %is_open, label %lock, label %failed
lock:
  %lock_status = call i32 @flock(i32 signext %file, i32 signext 6) ; LOCK_EX | LOCK_NB
  %is_ours = icmp eq i32 %lock_status, 0
  br i1 %is_ours, label %prepare, label %refused
refused:
  %errno = call ptr @__errno_location()
  %cause = load i32, ptr %errno
  %is_held = icmp eq i32 %cause, 11 ; EWOULDBLOCK
  br i1 %is_held, label %held, label %failed
held:
  call i32 @close(i32 signext %file)
  %following = add i32 %number, 1
  br label %try
prepare:
  %has_tables = call i1 @write_tables(i32 %number)
  br i1 %has_tables, label %extend, label %failed
extend:
  %is_whole = call i1 @fill(i32 %file, ptr @__start_profmend_counters, ptr @__stop_profmend_counters)
  br i1 %is_whole, label %map, label %failed
map:
  %bias = call %size @map(%size %old, i32 1, i32 %file) ; MAP_SHARED
  %is_mapped = icmp ne %size %bias, 0
  br i1 %is_mapped, label %mapped, label %failed
mapped:
  store %size %bias, ptr @last_mapped
  br label %done
failed:
  call void @warn_once()
  br label %done
done:
  %result = phi %size [%bias, %mapped], [0, %failed]
  call i32 @close(i32 signext %file)
  ret %size %result
}

; Returns the bias of a mapping that an ended thread left, or 0.
define internal %size @take_free() nounwind {
entry:
  %bias = load %size, ptr @free_list
  %is_empty = icmp eq %size %bias, 0
  br i1 %is_empty, label %done, label %take
take:
  %link = call ptr @link_of(%size %bias)
  %next = load volatile %size, ptr %link
  store %size %next, ptr @free_list
  br label %done
done:
  ret %size %bias
}

define internal %size @find_mapping() nounwind {
entry:
  %has_started = load i1, ptr @has_started
  br i1 %has_started, label %reuse, label %start
start:
  call void @start()
  br label %reuse
reuse:
  %used = call %size @take_free()
  %is_reused = icmp ne %size %used, 0
  br i1 %is_reused, label %own, label %claim
claim:
  %claimed = call %size @claim_file(%size 0)
  %is_claimed = icmp ne %size %claimed, 0
  br i1 %is_claimed, label %own, label %share
own:
  %bias = phi %size [%used, %reuse], [%claimed, %claim]
  %has_key = load i1, ptr @has_key
  br i1 %has_key, label %watch, label %done
watch:
  %key = load i32, ptr @key
  %value = inttoptr %size %bias to ptr
  call i32 @pthread_setspecific(i32 signext %key, ptr %value)
  br label %done
done:
  ret %size %bias
share:
  %shared = load %size, ptr @last_mapped
  ret %size %shared
}

; Called by counted code while its thread has no mapping. A bias of 0 counts in the section itself.
define hidden %size @__profmend_attach() cold noinline nounwind {
entry:
  %cancel_state = alloca i32
  %is_busy = load i1, ptr @is_busy
  br i1 %is_busy, label %busy, label %attach
busy:
  ret %size 0
attach:
  store volatile i1 true, ptr @is_busy
  %errno = call ptr @__errno_location()
  %saved_errno = load i32, ptr %errno
  call i32 @pthread_setcancelstate(i32 signext 1, ptr %cancel_state) ; PTHREAD_CANCEL_DISABLE
  call i32 @pthread_mutex_lock(ptr @mutex)
  %bias = call %size @find_mapping()
  call i32 @pthread_mutex_unlock(ptr @mutex)
  %saved_state = load i32, ptr %cancel_state
  call i32 @pthread_setcancelstate(i32 signext %saved_state, ptr %cancel_state)
  store i32 %saved_errno, ptr %errno
  store volatile %size %bias, ptr @__profmend_bias
  %has_none = icmp eq %size %bias, 0
  store volatile i1 %has_none, ptr @is_busy
  ret %size %bias
}

; A mapping is never removed, because a coroutine that moved to another thread may still count in it.
define internal void @end_thread(ptr %value) nounwind {
  %bias = ptrtoint ptr %value to %size
  store volatile i1 true, ptr @is_busy
  call i32 @pthread_mutex_lock(ptr @mutex)
  store volatile %size 0, ptr @__profmend_bias
  %next = load %size, ptr @free_list
  %link = call ptr @link_of(%size %bias)
  store volatile %size %next, ptr %link
  store %size %bias, ptr @free_list
  call i32 @pthread_mutex_unlock(ptr @mutex)
  store volatile i1 false, ptr @is_busy
  ret void
}

; The functions on a forked child's stack know the old bias, so its own file takes the same place.
define internal void @start_child() nounwind {
entry:
  store [16 x i64] zeroinitializer, ptr @mutex
  store %size 0, ptr @free_list
  %bias = load %size, ptr @__profmend_bias
  %has_none = icmp eq %size %bias, 0
  br i1 %has_none, label %done, label %replace
replace:
  %errno = call ptr @__errno_location()
  %saved_errno = load i32, ptr %errno
  call %size @claim_file(%size %bias)
  store i32 %saved_errno, ptr %errno
  br label %done
done:
  ret void
}

; After dlclose no thread may call end_thread, and the files should be free for the next dlopen. Anonymous memory
; takes their place.
define internal void @unload() nounwind {
entry:
  %is_busy = load i1, ptr @is_busy
  %has_key = load i1, ptr @has_key
  %is_idle = xor i1 %is_busy, true
  %has_work = and i1 %is_idle, %has_key
  br i1 %has_work, label %stop, label %done
stop:
  store volatile i1 true, ptr @is_busy
  call i32 @pthread_mutex_lock(ptr @mutex)
  store i1 false, ptr @has_key
  %key = load i32, ptr @key
  call i32 @pthread_key_delete(i32 signext %key)
  %own = load %size, ptr @__profmend_bias
  store volatile %size 0, ptr @__profmend_bias
  %anonymous = load i32, ptr @anonymous_flags
  %has_own = icmp ne %size %own, 0
  br i1 %has_own, label %release, label %take
release:
  %bias = phi %size [%own, %stop], [%free, %take]
  call %size @map(%size %bias, i32 %anonymous, i32 -1)
  br label %take
take:
  %free = call %size @take_free()
  %has_free = icmp ne %size %free, 0
  br i1 %has_free, label %release, label %released
released:
  call i32 @pthread_mutex_unlock(ptr @mutex)
  store volatile i1 false, ptr @is_busy
  br label %done
done:
  ret void
}

; A counted function has its GUID just before its entry. Any other target gives a number that names nothing. The
; table is probed linearly, and a call that finds no room within 64 entries is counted without its target.
define hidden void @__profmend_count_target(i64 %site, ptr %target, %size %bias) noinline nounwind {
entry:
  %pointer = ptrtoint ptr %target to %size
  %address_mask = load %size, ptr @address_mask
  %address = and %size %pointer, %address_mask
  %in_page = and %size %address, 4095
  %is_readable = icmp uge %size %in_page, 8
  br i1 %is_readable, label %hash, label %done
hash:
  %prefix_address = sub %size %address, 8
  %prefix = inttoptr %size %prefix_address to ptr
  %callee = load i64, ptr %prefix, align 1
  %joined = xor i64 %site, %callee
  %mixed = mul i64 %joined, -7046029254386353131
  %home = lshr i64 %mixed, 32
  %limit = add i64 %home, 64
  %index_mask = load i64, ptr @index_mask
  %record = getelementptr i8, ptr @__profmend_runtime_record, %size %bias
  %entries = getelementptr i64, ptr %record, %size 3
  br label %probe
probe:
  %position = phi i64 [%home, %hash], [%following, %taken]
  %index = and i64 %position, %index_mask
  %site_at = getelementptr [3 x i64], ptr %entries, i64 %index
  %callee_at = getelementptr i64, ptr %site_at, %size 1
  %count_at = getelementptr i64, ptr %site_at, %size 2
  %entry_site = load volatile i64, ptr %site_at
  %entry_callee = load volatile i64, ptr %callee_at
  %has_site = icmp eq i64 %entry_site, %site
  %has_callee = icmp eq i64 %entry_callee, %callee
  %is_found = and i1 %has_site, %has_callee
  br i1 %is_found, label %count, label %other
other:
  %is_free = icmp eq i64 %entry_site, 0
  br i1 %is_free, label %insert, label %taken
taken:
  %following = add i64 %position, 1
  %has_more = icmp ult i64 %following, %limit
  br i1 %has_more, label %probe, label %done
insert:
  store volatile i64 %callee, ptr %callee_at
  store volatile i64 %site, ptr %site_at
  br label %count
count:
  %old = load volatile i64, ptr %count_at
  %new = add i64 %old, 1
  store volatile i64 %new, ptr %count_at
  br label %done
done:
  ret void
}
