;; Unreachable code is validated and printed, but not translated.
(module
  (func (result i32)
    (block (result i32)
      (br 0 (i32.const 7))
      (if (then (drop (i32.popcnt (i32.const 1)))) (else unreachable))
      i32.mul)))
;; stack: block () -> (i32)
;; stack: br 0
;; stack: i32.popcnt
;; stack: else
;; stack: i32.mul
;; ssa: return 7
;; ssa-not: popcnt
;; ssa-not: trap
