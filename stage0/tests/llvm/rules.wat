;; What LLVM would change if it were told no more than of a C program. `rules.c` calls these.
(module
  (memory (export "memory") 1)
  (global $progress (export "progress") (mut i32) (i32.const 0))

  (func (export "unused_load") (drop (i32.load (i32.const 65533))))

  (func (export "overwritten_stores") (param $outside i32)
    (i32.store (i32.const 0) (i32.const 1))
    (global.set $progress (i32.const 1))
    (drop (i32.load (local.get $outside)))
    (i32.store (i32.const 0) (i32.const 2))
    (global.set $progress (i32.const 2)))

  (func (export "fill_until_trap") (param $at i32)
    (loop $next
      (i32.store8 (local.get $at) (i32.const 7))
      (global.set $progress (local.get $at))
      (local.set $at (i32.add (local.get $at) (i32.const 1)))
      (br $next)))

  (func (export "overwritten_fill") (param $outside i32) (param $count i32)
    (memory.fill (i32.const 0) (i32.const 3) (local.get $count))
    (i32.store (local.get $outside) (i32.const 0))
    (memory.fill (i32.const 0) (i32.const 4) (local.get $count)))

  (func $forever (export "forever") (call $forever))
  (func $count (export "count") (param i32) (result i32)
    (i32.add (call $count (i32.add (local.get 0) (i32.const 1))) (i32.const 1)))

  (func (export "wraps") (param i32) (result i32)
    (i32.gt_s (i32.add (local.get 0) (i32.const 1)) (local.get 0)))

  ;; The constant shows only once LLVM has inlined.
  (func $product (param f32 f32) (result f32) (f32.mul (local.get 0) (local.get 1)))
  (func (export "times_one") (param i32) (result i32)
    (i32.reinterpret_f32 (call $product (f32.reinterpret_i32 (local.get 0)) (f32.const 1))))

  (func $spin (loop $again (br $again)))
  (func (export "endless") (call $spin) (unreachable)))
