;; Makes a WASI call with less and less of the stack left, until it traps. full_stack.c is the host.
(module
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_readdir" (func $list (param i32 i32 i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open"
    (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_rename" (func $rename (param i32 i32 i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "a/b/file")
  (global $depth (mut i32) (i32.const 0))
  (global $first_call (mut i32) (i32.const -1))
  (global $step (mut i32) (i32.const 0))
  ;; How many files are open, from descriptor 4 on.
  (global $files (mut i32) (i32.const 0))

  (table funcref (elem $wait $read_folder $move $open_file $close_file))
  (func $wait (drop (call $poll (i32.const 64) (i32.const 128) (i32.const 1) (i32.const 16))))
  (func $read_folder (drop (call $list (i32.const 3) (i32.const 128) (i32.const 64) (i64.const 0) (i32.const 16))))
  (func $move
    (drop (call $rename (i32.const 3) (i32.const 0) (i32.const 8) (i32.const 3) (i32.const 0) (i32.const 8))))
  (func $open_file
    (if (call $open (i32.const 3) (i32.const 0) (i32.const 0) (i32.const 8) (i32.const 0) (i64.const 2)
                    (i64.const 0) (i32.const 0) (i32.const 16))
      (then unreachable))
    (global.set $files (i32.add (global.get $files) (i32.const 1))))
  (func $close_file
    (drop (call $close (i32.add (global.get $files) (i32.const 3))))
    (global.set $files (i32.sub (global.get $files) (i32.const 1))))

  (func $descend
    (global.set $depth (i32.add (global.get $depth) (i32.const 1)))
    (if (i32.and (i32.ge_u (global.get $depth) (global.get $first_call))
                 (i32.eqz (i32.and (global.get $depth) (i32.const 15))))
      (then (call_indirect (global.get $step))))
    (call $descend)
    (i32.store (i32.const 20) (i32.const 0)))

  (func (export "measure") (call $descend))
  (func (export "aim") (global.set $first_call (i32.sub (global.get $depth) (i32.const 4096))))
  (func (export "exhaust") (param $step i32)
    (global.set $step (local.get $step))
    (global.set $depth (i32.const 0))
    (call $descend))
  (func (export "open_many") (loop (call $open_file) (br_if 0 (i32.lt_u (global.get $files) (i32.const 300)))))
  (func (export "close_all") (loop (if (global.get $files) (then (call $close_file) (br 1))))))
