;; A small copy reads everything first, and writes its highest bytes first. A large one is a call.
(module
  (memory 1)
  (func $small (param i32 i32) (memory.copy (local.get 0) (local.get 1) (i32.const 11)))
  (func $large (param i32) (memory.fill (local.get 0) (i32.const 0) (i32.const 4096))))
;; stack: memory.copy
;; stack: memory.fill
;; ssa: load.heap [v1 + 3]
;; ssa: load.heap [v1]
;; ssa: store.heap [v0 + 3]
;; ssa: store.heap [v0]
;; ssa: call @__wasm_memory_fill(v0, 0, 4096)
;; ssa: trap_if.memory_bounds
;; ssa-not: __wasm_memory_copy
