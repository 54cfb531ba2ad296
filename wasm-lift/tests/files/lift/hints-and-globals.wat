;; Branch hints are kept, an immutable global is a constant, and names are made plain.
(module
  (global $limit i32 (i32.const 77))
  (global $count (mut i32) (i32.const 0))
  (func (export "a\0ab") (param i32)
    local.get 0
    (@metadata.code.branch_hint "\00")
    if
      (global.set $count (global.get $limit))
    end))
;; stack: func 0 a\nb (i32) -> ()
;; ssa: branch v0, b1 weight 1, b2 weight 2000
;; ssa: [@"global[1]"], 77
;; ssa-not: load
