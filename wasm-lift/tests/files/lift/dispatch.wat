;; Jumps through the dispatch loop become real ones, so its table runs once, and only to resume.
(module
  (func $work (param i32) (result i32) (local.get 0))
  (func $resumable (param $pc i32) (result i32) (local $n i32)
    (block $unwind
      (loop $dispatch
        (block $exit
          (block $body
            (block $start (br_table $start $body $exit (local.get $pc)))
            (local.set $n (i32.const 10)))
          (br_if $unwind (call $work (i32.const 0)))
          (local.set $n (i32.sub (local.get $n) (i32.const 1)))
          (if (local.get $n) (then (local.set $pc (i32.const 1)) (br $dispatch)))
          (local.set $pc (i32.const 99))
          (br $dispatch))
        (return (i32.const 0))))
    (i32.const 1)))
;; stack: br_table [0, 1, 2]
;; ssa: func @resumable
;; ssa: b1:
;; ssa: branch v0, b3 weight 1, b7 weight 2000
;; ssa: cold:
;; ssa: switch v0
;; ssa: call.instance @work(0)
;; ssa: cold:
;; ssa: return 1
;; ssa-not: 99
