;; The module of sent_signals.c.
(module
  (import "env" "receive" (func $receive))
  (memory 1)
  (func (export "receive") (call $receive))
  (func (export "load") (drop (i32.load (i32.const 65533))))
  (func (export "unreachable") unreachable))
