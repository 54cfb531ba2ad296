;; A typed reference comes from outside the body.
(module
  (type $wide (func (param i64 i64 i64 i64 i64 i64 i64)))
  (table 1 funcref)
  (elem declare func $wide)
  (func $wide (type $wide))
  (func (param i64 (ref $wide))
    (return_call_ref $wide (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 1))))
;; ssa: @arguments
;; ssa: tail_call.instance
