;; A later function changes the table, so nothing is assumed of it.
(module
  (table 3 funcref)
  (elem (i32.const 1) $target)
  (func $target)
  (func $known (call_indirect (i32.const 1)))
  (func (table.set (i32.const 1) (ref.null func))))
;; stack: table.set 0
;; ssa: func @known
;; ssa: [@"table[0]"]
;; ssa: trap_if.table_bounds
;; ssa: call @__wasm_table_fill
;; ssa-not: call.instance @target
;; ssa-not: load.constant
