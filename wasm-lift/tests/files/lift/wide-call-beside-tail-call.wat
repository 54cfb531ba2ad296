;; Bytes that only look like a tail call of $wide bring no area, nor does a tail call within the registers.
(module
  (type $wide (func (param i64 i64 i64 i64 i64 i64 i64)))
  (table 1 funcref)
  (elem declare func $wide)
  (func $wide (type $wide))
  (func $narrow)
  (func (param i64)
    (drop (f32.const 0x12p-149))
    (call $wide (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0) (local.get 0))
    (return_call $narrow)))
;; ssa: call.instance @wide
;; ssa: tail_call.instance
;; ssa-not: @arguments
