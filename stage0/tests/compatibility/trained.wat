(module
  (memory (export "memory") 1)
  (func $stride (param i32)
    (if (i32.eqz (i32.and (local.get 0) (i32.const 63))) (then (i32.store (i32.const 0) (local.get 0)))))
  (func (export "_start") (local i32)
    (loop
      (call $stride (local.get 0))
      (br_if 0 (i32.ne (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 640))))))
