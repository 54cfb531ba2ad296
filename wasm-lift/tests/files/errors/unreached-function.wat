(module
  (func (export "_start"))
  (func $never_called (result i32)
    (i32.add
      (i32.const 1)
      (f32.const 2))))
;; command
;; error: 4:6: type mismatch: expected i32, found f32
