;; No declaration has a typed reference, so this one is made in place.
(module
  (type $wide (func (param i64 i64 i64 i64 i64 i64 i64)))
  (table 1 funcref)
  (elem declare func $wide)
  (func $wide (type $wide))
  (func (param i64 i32)
    (return_call_ref $wide (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) 
      (select (result (ref null $wide)) (ref.func $wide) (ref.null $wide) (local.get 1)))))
;; ssa: @arguments
;; ssa: tail_call.instance
