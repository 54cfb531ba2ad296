(module
  (global i32 (i32.const 0))
  (global i32 (i64.const 0)))
;; error: 3:4: type mismatch: expected i32, found i64
