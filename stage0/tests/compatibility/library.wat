;; Every kind of import and export that a header declares, for library.c.
(module
  (import "host" "log" (func (param i32 i64 f32 f64 v128 externref) (result i32)))
  (import "my-host" "two.results" (func (result i32 f64)))
  (import "host" "base" (global i64))
  (memory (export "memory") 1)
  (global (export "count") (mut i32) (i32.const 0))
  (global (export "scale") f32 (f32.const 1))
  (func (export "a.b") (param i32 funcref) (result i64 f64) (i64.const 1) (f64.const 2)))
