;; The caller alone may be what has too many parameters.
(module
  (type $wide (func (param i64 i64 i64 i64 i64 i64 i64)))
  (table 1 funcref)
  (elem declare func $wide)
  (func $wide (type $wide))
  (func $narrow)
  (func (type $wide) (return_call $narrow)))
;; ssa: @arguments
;; ssa: tail_call.instance
