;; Keeps an exception in every kind of place while thousands of others come and go. One that is freed too early
;; has its memory used again, and so carries the wrong number.
(module
  (tag $link (param i32 exnref))
  (global $kept (mut exnref) (ref.null exn))
  (table $kept 2 exnref)

  (func $throw (param i32 exnref) (throw $link (local.get 0) (local.get 1)))

  (func $link (param i32 exnref) (result exnref)
    (block (result exnref)
      (try_table (catch_all_ref 0) (call $throw (local.get 0) (local.get 1)))
      (unreachable)))

  ;; No frame but the caller's is left with the result, once $churn has run.
  (func $make (param i32) (result exnref) (call $link (local.get 0) (ref.null exn)))

  ;; Checks the number that an exception carries, and gives the exception that it carries.
  (func $open (param $exception exnref) (param $number i32) (result exnref)
    (block (result i32 exnref)
      (try_table (catch $link 0) (throw_ref (local.get $exception)))
      (unreachable))
    (local.set $exception)
    (if (i32.ne (local.get $number)) (then (unreachable)))
    (local.get $exception))

  (func $expect (param exnref i32) (drop (call $open (local.get 0) (local.get 1))))

  (func $churn (local $left i32)
    (local.set $left (i32.const 400))
    (loop
      (call $expect (call $make (i32.const -1)) (i32.const -1))
      (br_if 0 (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))

  (func $in_places (local $local exnref)
    (local.set $local (call $make (i32.const 1)))
    (global.set $kept (call $make (i32.const 2)))
    (table.set $kept (i32.const 1) (call $make (i32.const 3)))
    (call $make (i32.const 4))
    (call $churn)
    (call $expect (i32.const 4))
    ;; These three are left only on the operand stack.
    (local.get $local)
    (global.get $kept)
    (table.get $kept (i32.const 1))
    (local.set $local (ref.null exn))
    (global.set $kept (ref.null exn))
    (table.set $kept (i32.const 1) (ref.null exn))
    (call $churn)
    (call $expect (i32.const 3))
    (call $expect (i32.const 2))
    (call $expect (i32.const 1)))

  ;; Each exception is made by the operator that made the one before, which is still needed.
  (func $around_loop (local $turn i32)
    (call $make (i32.const 0))
    (loop (param exnref)
      (call $make (local.tee $turn (i32.add (local.get $turn) (i32.const 1))))
      (call $churn)
      (call $exchange)
      (call $expect (i32.sub (local.get $turn) (i32.const 1)))
      (br_if 0 (i32.ne (local.get $turn) (i32.const 2)))
      (drop)))

  (func $exchange (param exnref exnref) (result exnref exnref) (local.get 1) (local.get 0))

  (func $in_parameter (param exnref) (call $churn) (call $expect (local.get 0) (i32.const 5)))
  (func $by_tail_call (return_call $in_parameter (call $make (i32.const 5))))

  (func $in_clause
    (block (result exnref)
      (try_table (catch_all_ref 0)
        try (call $throw (i32.const 6) (ref.null exn)) catch_all (call $churn) rethrow 0 end)
      (unreachable))
    (call $expect (i32.const 6)))

  ;; A chain that only its newest link leads to, kept from one call of the export to the next.
  (func $in_chain (local $count i32) (local $chain exnref)
    (local.set $chain (table.get $kept (i32.const 0)))
    (loop
      (if (i32.eqz (ref.is_null (local.get $chain)))
        (then
          (local.set $chain (call $open (local.get $chain) (local.get $count)))
          (local.set $count (i32.add (local.get $count) (i32.const 1)))
          (br 1))))
    (if (i32.rem_u (local.get $count) (i32.const 300)) (then (unreachable)))
    (local.set $count (i32.const 300))
    (loop
      (local.set $count (i32.sub (local.get $count) (i32.const 1)))
      (local.set $chain (call $link (local.get $count) (local.get $chain)))
      (br_if 0 (local.get $count)))
    (table.set $kept (i32.const 0) (local.get $chain)))

  ;; Frames at many depths each end with an exception in a local.
  (func $in_frames (param $depth i32) (local $own exnref)
    (local.set $own (call $make (local.get $depth)))
    (if (local.get $depth)
      (then (call $in_frames (i32.sub (local.get $depth) (i32.const 1))))
      (else (call $churn)))
    (call $expect (local.get $own) (local.get $depth)))

  (func $endless (export "endless") (param i32)
    (call $expect (call $make (i32.const 7)) (i32.const 7))
    (call $endless (local.get 0)))

  (func (export "round") (param $round i32)
    (call $in_places)
    (call $around_loop)
    (call $by_tail_call)
    (call $in_clause)
    (call $in_chain)
    (call $in_frames (i32.rem_u (local.get $round) (i32.const 100)))))
