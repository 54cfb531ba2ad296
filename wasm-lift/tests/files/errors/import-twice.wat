(module
  (import "env" "f" (func))
  (import "env" "f" (func))
  (import "env" "f" (func (param i32))))
;; error: 4:4: `env.f` is imported with two types
