;; Four functions call each other in a ring, so often that 16 bytes a round would fill the stack. They have no
;; parameters, more integers than registers, more floats than registers, and a few. The results go through memory.
(type $none (func (result i64 f64 i32)))
(table funcref (elem $none))
(global $left (mut i32) (i32.const 5000000))
(global $sum (mut i64) (i64.const 1))
(global $zero (mut i32) (i32.const 0))

(func $none (type $none)
  (if (i32.eqz (global.get $left)) (then (return (global.get $sum) (f64.const 2.5) (i32.const 7))))
  (global.set $left (i32.sub (global.get $left) (i32.const 1)))
  (return_call $integers
    (global.get $sum) (i32.const 1) (i64.const 2) (i32.const 3) (i64.const 4) (i32.const 5) (i64.const 6)
    (i32.const 7) (i64.const 8) (global.get $left) (i64.rotl (global.get $sum) (i64.const 9))))

(func $integers (param i64 i32 i64 i32 i64 i32 i64 i32 i64 i32 i64) (result i64 f64 i32)
  (return_call $floats
    (f64.convert_i32_s (local.get 1)) (f64.convert_i64_s (local.get 2)) (f32.convert_i32_s (local.get 3))
    (i64.mul (local.get 0) (local.get 4)) (f64.convert_i32_s (local.get 5)) (f64.convert_i64_s (local.get 6))
    (f64.const 0.5) (f64.const 0.25) (f64.convert_i32_s (local.get 7)) (f32.convert_i64_s (local.get 8))
    (f64.convert_i32_s (local.get 9)) (local.get 10)))

(func $floats (param f64 f64 f32 i64 f64 f64 f64 f64 f64 f32 f64 i64) (result i64 f64 i32)
  (return_call $few
    (i64.xor (local.get 3) (local.get 11))
    (f64.add
      (f64.mul (f64.sub (local.get 0) (local.get 1)) (f64.promote_f32 (f32.div (local.get 9) (local.get 2))))
      (f64.mul (f64.add (f64.mul (local.get 4) (local.get 6)) (f64.mul (local.get 5) (local.get 7)))
        (f64.sub (local.get 10) (local.get 8))))))

(func $few (param i64 f64) (result i64 f64 i32)
  (global.set $sum (i64.add (local.get 0) (i64.reinterpret_f64 (local.get 1))))
  (return_call_indirect (type $none) (global.get $zero)))

;; Its arguments change places in every round, those in registers with those beyond.
(func $rotate (param $left i32) (param i64 i64 i64 i64 i64 i64 i64 i64 i64) (result i64)
  (if (i32.eqz (local.get $left)) (then (return (i64.sub (local.get 1) (local.get 9)))))
  (return_call $rotate (i32.sub (local.get $left) (i32.const 1))
    (local.get 9) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5) (local.get 6)
    (local.get 7) (i64.add (local.get 8) (local.get 1))))

(func $import (result i32)
  (return_call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))

(func (export "_start")
  (call $none)
  (call $print (i64.extend_i32_u))
  (call $print (i64.reinterpret_f64))
  (call $print)
  (call $print (call $rotate (i32.const 5000000)
    (i64.const 1) (i64.const 2) (i64.const 3) (i64.const 4) (i64.const 5) (i64.const 6) (i64.const 7)
    (i64.const 8) (i64.const 9)))
  (call $print (i64.extend_i32_u (call $import))))
