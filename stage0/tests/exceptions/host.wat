;; See host.c.
(module
  (import "host" "tag" (tag $given (param i32 f64)))
  (import "host" "throw" (func $throw (param i32)))
  (import "host" "reenter" (func $reenter (param i32) (result i32)))
  (tag $own (export "own") (param i64))
  (table funcref (elem $throw))
  (global $zero (mut i32) (i32.const 0))
  (global $kept (export "kept") (mut exnref) (ref.null exn))

  (func (export "throw") (param i32) (throw $own (i64.extend_i32_u (local.get 0))))
  (func (export "trap") (param i32) (block (try_table (catch_all 0) (unreachable))))
  (func (export "rethrow") (param i32) (throw_ref (global.get $kept)))

  ;; The handler is gone by the time that the import throws.
  (func $tail (param i32) (block (try_table (catch_all 0) (return_call $throw (local.get 0)))))

  ;; Gives what the host has thrown, when called directly, through the table and by a tail call.
  (func (export "catch") (param $way i32) (result i32)
    (block $caught (result i32 f64 exnref)
      (try_table (catch_ref $given $caught)
        (if (i32.eqz (local.get $way)) (then (call $throw (i32.const 10))))
        (if (i32.eq (local.get $way) (i32.const 1)) (then (call_indirect (param i32) (i32.const 20) (global.get $zero))))
        (if (i32.eq (local.get $way) (i32.const 2)) (then (call $tail (i32.const 30)))))
      (return (i32.const -1)))
    (global.set $kept)
    (i32.add (i32.trunc_f64_s)))

  (func $reentering (param i32) (result i32) (i32.add (call $reenter (local.get 0)) (i32.const 1000)))

  (func (export "around") (param i32) (result i32)
    (block $caught (result i64)
      (try_table (catch $own $caught) (return (call $reentering (local.get 0))))
      (unreachable))
    (i32.wrap_i64)))
