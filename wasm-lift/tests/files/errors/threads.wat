(module
  (import "env" "memory" (memory 1 1 shared))
  (import "wasi" "thread-spawn" (func (param i32) (result i32)))
  (func (export "_start")))
;; command
;; error: 3:4: unsupported proposal: thread spawning (wasi-threads)
