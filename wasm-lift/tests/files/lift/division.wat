;; Only the tests that a divisor can fail are written.
(module
  (func $by_constant (param i32) (result i32) (i32.div_s (local.get 0) (i32.const 10)))
  (func $unsigned (param i64 i64) (result i64) (i64.div_u (local.get 0) (local.get 1)))
  (func $remainder (param i32 i32) (result i32) (i32.rem_s (local.get 0) (local.get 1))))
;; stack: i32.div_s
;; stack: i64.div_u
;; ssa: div_s v0, 10
;; ssa: func @unsigned
;; ssa: trap_if.divide_by_zero
;; ssa: div_u
;; ssa: func @remainder
;; ssa: trap_if.divide_by_zero
;; ssa: select
;; ssa: rem_s
;; ssa-not: integer_overflow
