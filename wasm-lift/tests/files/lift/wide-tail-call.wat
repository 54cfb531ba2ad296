;; The area is there from the first body on, though only the last needs it.
(module
  (type $wide (func (param i64 i64 i64 i64 i64 i64 i64)))
  (table 1 funcref)
  (elem declare func $wide)
  (func $wide (type $wide))
  (func (param i64)
    (return_call $wide (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0))))
;; ssa: @arguments
;; ssa: @arguments
;; ssa: tail_call.instance
