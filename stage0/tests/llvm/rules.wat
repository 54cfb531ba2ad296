;; What LLVM or a C compiler would change if it were told no more than of a C program. `rules.c` calls these.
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

  (table $table 1 funcref)
  (func (export "overwritten_elements") (param $outside i32)
    (table.fill $table (i32.const 0) (ref.func $forever) (i32.const 1))
    (drop (i32.load (local.get $outside)))
    (table.fill $table (i32.const 0) (ref.null func) (i32.const 1)))
  (func (export "is_null") (result i32) (ref.is_null (table.get $table (i32.const 0))))

  ;; The vector covers the word that its address is read from.
  (func (export "overwritten_address") (param $at i32) (param $same i32) (result i32)
    (i32.store offset=8 (local.get $same) (local.get $same))
    (i32.store offset=100 (local.get $at) (i32.const 0))
    (v128.store (i32.load offset=8 (local.get $at)) (v128.const i32x4 0x77 0 400 0))
    (drop (memory.grow (i32.const 0)))
    (i32.load (local.get $at)))

  (func $forever (export "forever") (call $forever))
  (func $count (export "count") (param i32) (result i32)
    (i32.add (call $count (i32.add (local.get 0) (i32.const 1))) (i32.const 1)))

  (func (export "wraps") (param i32) (result i32)
    (i32.gt_s (i32.add (local.get 0) (i32.const 1)) (local.get 0)))

  ;; The constant shows only once the other compiler has inlined.
  (func $product (param f32 f32) (result f32) (f32.mul (local.get 0) (local.get 1)))
  (func (export "times_one") (param i32) (result i32)
    (i32.reinterpret_f32 (call $product (f32.reinterpret_i32 (local.get 0)) (f32.const 1))))

  (func (export "lanes_times_one") (param i32) (result i32)
    (i32x4.extract_lane 1 (f32x4.mul (i32x4.splat (local.get 0)) (v128.const f32x4 1 1 1 1))))
  (func (export "there_and_back") (param i32) (result i32)
    (i32x4.extract_lane 1 (f32x4.demote_f64x2_zero (f64x2.promote_low_f32x4 (i32x4.splat (local.get 0))))))

  ;; No NaN is less than 2, so each gives 2.
  (func (export "lesser") (param i32) (result f32) (local $x f32)
    (select (local.tee $x (f32.reinterpret_i32 (local.get 0))) (f32.const 2) (f32.lt (local.get $x) (f32.const 2))))
  (func (export "lesser_lanes") (param i32) (result v128)
    (f32x4.pmin (v128.const f32x4 2 2 2 2) (i32x4.splat (local.get 0))))
  (func (export "masked_lanes") (param i32) (result v128) (local $x v128)
    (v128.bitselect (local.tee $x (i32x4.splat (local.get 0))) (v128.const f32x4 2 2 2 2)
      (f32x4.lt (local.get $x) (v128.const f32x4 2 2 2 2))))

  ;; Zero times infinity is a NaN whose sign the machine chooses, whatever a compiler expects of the factors.
  (func $made (param i32) (result f32) (f32.mul (f32.convert_i32_u (local.get 0)) (f32.const inf)))
  (func (export "masked_sign") (param i32) (result i32)
    (i32.and (i32.reinterpret_f32 (call $made (local.get 0))) (i32.const 0x7fffffff)))
  (func (export "absolute") (param i32) (result f32) (f32.abs (call $made (local.get 0))))
  (func (export "absolute_lanes") (param i32) (result v128)
    (f32x4.abs (f32x4.mul (f32x4.convert_i32x4_u (i32x4.splat (local.get 0))) (v128.const f32x4 inf inf inf inf))))
  (func (export "copied_sign") (param i32) (result i32) (local $x f32)
    (f32.store (i32.const 256) (local.tee $x (call $made (local.get 0))))
    (i32.shr_u
      (i32.xor (i32.load offset=256 (local.get 0)) (i32.reinterpret_f32 (f32.copysign (f32.const 1) (local.get $x))))
      (i32.const 31)))
  ;; The index is 1 for either sign.
  (func (export "sign_as_index") (param i32) (result i32) (local $bits i32)
    (i32.store (i32.const 256) (local.tee $bits (i32.reinterpret_f32 (call $made (local.get 0)))))
    (ref.is_null (table.get $table (i32.add
      (i32.shr_u (local.get $bits) (i32.const 31))
      (i32.ge_s (i32.load offset=256 (local.get 0)) (i32.const 0))))))

  (func $spin (loop $again (br $again)))
  (func (export "endless") (call $spin) (unreachable)))
