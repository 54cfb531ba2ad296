;; Nothing changes the table, so its bound is a number and a known element is called directly.
;; The constants spell `table.set` and `table.grow`, which must not count.
(module
  (table 3 funcref)
  (elem (i32.const 1) $target)
  (func $target (drop (i32.const 2044)) (drop (i32.const 38)) unreachable)
  (func $known (call_indirect (i32.const 1)))
  (func $unknown (param i32) (call_indirect (local.get 0))))
;; stack: call_indirect table 0 () -> ()
;; ssa: func @known
;; ssa: call.instance @target()
;; ssa: func @unknown
;; ssa: cmp.ge_u v0, 3
;; ssa: load.constant
;; ssa: weight 1, b2 weight 2000
;; ssa: cold:
;; ssa: trap_if.null_element
;; ssa: trap.signature_mismatch
