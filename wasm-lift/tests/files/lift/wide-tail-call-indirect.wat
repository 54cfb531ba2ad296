;; A call through a table names its type.
(module
  (type $wide (func (param i64 i64 i64 i64 i64 i64 i64)))
  (table 1 funcref)
  (elem declare func $wide)
  (func $wide (type $wide))
  (func (param i64)
    (return_call_indirect (type $wide) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (i32.const 0))))
;; ssa: @arguments
;; ssa: tail_call.instance
