; What each counted module gains. runtime.c defines %size, the integer type of a pointer, before this text.

@__profmend_bias = external hidden thread_local global %size
@profmend.table = external hidden constant i8
@llvm.used = appending global [1 x ptr] [ptr @profmend.table], section "llvm.metadata"

declare hidden %size @__profmend_attach() cold nounwind
declare hidden void @__profmend_count_target(i64, ptr, %size) nounwind

; The distance from the counters section to this thread's copy of it.
define hidden %size @profmend.bias() alwaysinline nounwind {
entry:
  %place = call ptr @llvm.threadlocal.address.p0(ptr @__profmend_bias)
  %known = load %size, ptr %place
  %is_new = icmp eq %size %known, 0
  br i1 %is_new, label %attach, label %done
attach:
  %fresh = call %size @__profmend_attach()
  br label %done
done:
  %bias = phi %size [%known, %entry], [%fresh, %attach]
  ret %size %bias
}

; LLVM links in a declaration only if a definition uses it.
define hidden void @profmend.count_target(i64 %site, ptr %target, %size %bias) alwaysinline nounwind {
  call void @__profmend_count_target(i64 %site, ptr %target, %size %bias)
  ret void
}

declare ptr @llvm.threadlocal.address.p0(ptr)
