(module
  (import "env" "log" (func))
  (import "wasi_snapshot_preview1" "sched_yield" (func (result i32)))
  (import "wasi_snapshot_preview1" "fd_seek" (func (param i32)))
  (import "wasi_snapshot_preview1" "main" (func))
  (import "env" "\1b[2J" (memory 1))
  (func (export "_start")))
;; command
;; error: 2:4: unknown import `env.log`
;; error: 4:4: import `wasi_snapshot_preview1.fd_seek` must be a function of type (i32, i64, i32, i32) -> (i32)
;; error: 5:4: unknown import `wasi_snapshot_preview1.main`
;; error: 6:4: unknown import `env.\u{1b}[2J`
