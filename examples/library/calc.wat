;; A module to use as a library. It tells its host what it does, and it can trap.
(module
  (import "host" "log" (func $log (param $address i32) (param $length i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "dividing")

  (func (export "divide") (param $a i32) (param $b i32) (result i32)
    (call $log (i32.const 0) (i32.const 8))
    (i32.div_u (local.get $a) (local.get $b)))

  ;; The sum of the bytes from $at up to $end.
  (func (export "sum") (param $at i32) (param $end i32) (result i64) (local $total i64)
    (block $done
      (loop $next
        (br_if $done (i32.ge_u (local.get $at) (local.get $end)))
        (local.set $total (i64.add (local.get $total) (i64.load8_u (local.get $at))))
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (br $next)))
    (local.get $total)))
