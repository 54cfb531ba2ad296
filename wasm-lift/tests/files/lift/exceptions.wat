;; Only the call inside the attempt catches, and only a clause that asks for an exnref makes one.
(module
  (tag $tag (param i32))
  (func $risky)
  (func (export "f") (result i32)
    (call $risky)
    (block (result i32)
      (try_table (catch $tag 0) (call $risky))
      (return_call 1))))
;; stack: try_table (catch 0 0)
;; stack: return_call 1
;; ssa: call.instance @risky()
;; ssa: call.instance.catches @risky()
;; ssa: threw
;; ssa: @__wasm_unwind()
;; ssa: tail_call.instance
;; ssa-not: __wasm_exception
