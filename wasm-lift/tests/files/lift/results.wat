;; Two results come back in registers, and three through the caller's slot.
(module
  (func $two (result i32 f64) (i32.const 1) (f64.const 2))
  (func $three (result i32 i64 f64) (i32.const 1) (i64.const 2) (f64.const 3))
  (func $caller (result i32) (call $two) (call $three) drop drop drop drop))
;; stack: call 1 three () -> (i32, i64, f64)
;; ssa: return 1, 2.0
;; ssa: func @three(v0: i64)
;; ssa: store [v0 + 32], 3.0
;; ssa: slot $0 size 48
;; ssa: f64 = result
;; ssa: call.instance @three($0)
;; ssa: f64 = load [$0 + 32]
