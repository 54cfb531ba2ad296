;; A module for host.c: it has one import, and one export that can trap.
(module
  (import "host" "log" (func $log (param i32 i32)))
  (memory 1)
  (data (i32.const 0) "dividing")
  (func $divide (export "divide") (param i32 i32) (result i32)
    (call $log (i32.const 0) (i32.const 8))
    (i32.div_s (local.get 0) (local.get 1))))
