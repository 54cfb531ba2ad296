;; Locals become values, and only those that a loop changes become its parameters.
(module
  (func $sum (param $n i32) (param $step i64) (result i64) (local $total i64)
    (loop $again
      (local.set $total (i64.add (local.get $total) (local.get $step)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $total)))
;; stack: func 0 sum (i32, i64) -> (i64)
;; stack: locals 1 i64
;; stack: loop
;; stack: local.tee 0
;; stack: br_if 0
;; ssa: jump b1(v0, 0)
;; ssa: add v3, v1
;; ssa-not: load
