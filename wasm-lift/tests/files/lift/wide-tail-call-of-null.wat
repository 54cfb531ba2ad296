;; A reference that can only be null needs no area.
(module
  (type $wide (func (param i64 i64 i64 i64 i64 i64 i64)))
  (table 1 funcref)
  (elem declare func $wide)
  (func $wide (type $wide))
  (func (param i64) (local (ref null $wide))
    (return_call_ref $wide (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 1))))
;; ssa: trap
;; ssa-not: @arguments
;; ssa-not: tail_call
