;; The first fields of a command that prints numbers.
(import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
(memory (export "memory") 1)
;; A vector of one buffer, which holds sixteen digits and a newline.
(data (i32.const 0) "\20\00\00\00\11\00\00\00")
(data (i32.const 16) "0123456789abcdef................\n")

(func $print (param $number i64) (local $at i32)
  (loop
    (local.set $number (i64.rotl (local.get $number) (i64.const 4)))
    (i32.store8 offset=32 (local.get $at)
      (i32.load8_u offset=16 (i32.and (i32.wrap_i64 (local.get $number)) (i32.const 15))))
    (br_if 0 (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 1))) (i32.const 16))))
  (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
