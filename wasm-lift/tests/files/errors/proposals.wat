(module
  (type $f (func))
  (type (struct))
  (memory 1)
  (memory i64 1)
  (tag)
  (global i32 (i32.add (i32.const 1) (i32.const 2)))
  (func (drop (v128.const i64x2 0 0)))
  (func (param v128) (drop (i8x16.relaxed_swizzle (local.get 0) (local.get 0))))
  (func (return_call 0))
  (func (atomic.fence))
  (func try catch_all end)
  (func (call_ref $f (ref.null $f))))
;; error: 3:4: unsupported proposal: garbage collection
