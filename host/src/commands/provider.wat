;; The `provider` world, over data that provider.rs appends. Names in braces are filled in there.
;; Address 0 holds a call's result, a table of files starts at 8, and free space at {free}.
(module
  (memory (export "memory") {pages})

  ;; Grows the memory to reach an address.
  (func $reach (param $end i32)
    (local $more i32)
    (local.set $more (i32.sub (i32.add (i32.shr_u (local.get $end) (i32.const 16)) (i32.const 1)) (memory.size)))
    (if (i32.gt_s (local.get $more) (i32.const 0)) (then (drop (memory.grow (local.get $more))))))

  ;; No function reads more than one argument in memory, and none keeps it.
  (func (export "cabi_realloc") (param i32 i32 i32) (param $size i32) (result i32)
    (call $reach (i32.add (i32.const {free}) (local.get $size)))
    (i32.const {free}))

  (func $list (param $start i32) (param $len i32) (result i32)
    (i32.store (i32.const 0) (local.get $start))
    (i32.store (i32.const 4) (local.get $len))
    (i32.const 0))

  (func (export "dotnet-docs:server/gate@0.1.0#settings") (result i32) (i32.const 8))
  (func (export "dotnet-docs:server/gate@0.1.0#admit") (param i32 i32) (result i32) (i32.const 0))
  (func (export "dotnet-docs:server/gate@0.1.0#record") (param i32 i32))
  ;; An export has no feed. The empty reply means that it is off.
  (func (export "dotnet-docs:server/feed@0.1.0#get") (param i32 i32 i32 i32 i32 i32) (result i32)
    (call $list (i32.const 0) (i32.const 0)))
  (func (export "dotnet-docs:server/library@0.1.0#sets") (result i32) (i32.const 16))

  ;; One span is returned where it lies. Several are copied to just after the list of them.
  (func (export "dotnet-docs:server/library@0.1.0#read") (param $set i32) (param $span i32) (param $count i32) (result i32)
    (local $file i32) (local $output i32) (local $total i32) (local $start i32) (local $len i32)
    (local.set $file (i32.add (i32.const 24) (i32.shl (local.get $set) (i32.const 3))))
    (local.set $output (i32.add (local.get $span) (i32.shl (local.get $count) (i32.const 3))))
    (block $refuse
      (br_if $refuse (i32.ge_u (local.get $set) (i32.const {sets})))
      (loop $next
        (if (i32.eq (local.get $span) (local.get $output))
          (then (return (call $list (local.get $output) (local.get $total)))))
        (local.set $start (i32.load (local.get $span)))
        (local.set $len (i32.load offset=4 (local.get $span)))
        (br_if $refuse (i32.gt_u (local.get $len) (i32.sub (i32.const {max_read}) (local.get $total))))
        (br_if $refuse (i64.gt_u
          (i64.add (i64.extend_i32_u (local.get $start)) (i64.extend_i32_u (local.get $len)))
          (i64.load32_u offset=4 (local.get $file))))
        (local.set $start (i32.add (i32.load (local.get $file)) (local.get $start)))
        (if (i32.eq (local.get $count) (i32.const 1))
          (then (return (call $list (local.get $start) (local.get $len)))))
        (call $reach (i32.add (i32.add (local.get $output) (local.get $total)) (local.get $len)))
        (memory.copy (i32.add (local.get $output) (local.get $total)) (local.get $start) (local.get $len))
        (local.set $total (i32.add (local.get $total) (local.get $len)))
        (local.set $span (i32.add (local.get $span) (i32.const 8)))
        (br $next)))
    (call $list (i32.const 0) (i32.const 0))))
