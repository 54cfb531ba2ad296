//! Selects calls, arguments on the stack, `va_start`, and the operands of inline assembly.

use codegen::{Reg, RegSet, Role, Select, SelectAsm, SelectCalls};
use ir::{InlineAsm, Param, Target, Type, Value, Width};

use super::{Selector, ZERO_REGISTER, pattern};
use crate::Aarch64;
use crate::abi::{AAPCS64, ARG_COUNT, FP, LR, PRESERVED_FLOATS, SAVE_AREA_BYTES, SAVED_FLOATS, SP, USABLE};
use crate::encode::{Access, ORR};
use crate::inst::{Amode, Arg, Base, Inst};

impl<'a> SelectCalls<'a, Aarch64> for Selector<'a> {
    fn receive_on_stack(&mut self, value: Value, param: Param, offset: u32) {
        let (result, at) = (self.define(value), Amode::Offset(Base::Incoming, offset as i32));
        self.finish(match param {
            Param::Value(ty) => Inst::Access(Access::load_extending(ty, Width::Full), result, at),
            _ => Inst::Address(at),
        });
    }

    fn pass_on_stack(&mut self, arg: Value, param: Param, offset: u32) {
        let bytes = param.ty(self.decls.target).bytes();
        match param {
            Param::Copied { size, .. } => self.copy(|_| (Base::Outgoing, offset as i32), arg, size),
            _ => self.store(arg, bytes, |_, _| Amode::Offset(Base::Outgoing, offset as i32)),
        }
    }

    fn clear_upper_half(&mut self, value: Value) -> Value {
        self.computed(Type::I64, pattern(ORR, [ZERO_REGISTER, value]))
    }
}

impl Selector<'_> {
    pub(super) fn select_call(&mut self, value: Value, is_tail: bool) {
        let (call, _) = self.start_call(value);
        if is_tail {
            return self.finish(Inst::TailCall(call));
        }
        self.define_results();
        self.finish_call(Inst::Call(call), call);
    }

    /// The list holds the next argument on the stack, the ends of the two kinds of saved registers, and
    /// the negative offset from each end to the next argument of its kind. Apple's holds only the first.
    pub(super) fn va_start(&mut self, list: Value) {
        let named = AAPCS64.arguments(self.decls.target, &self.decls[self.func.sig]);
        if self.decls.target == Target::Aarch64Macos {
            let first = Amode::Offset(Base::Incoming, named.stack_bytes.next_multiple_of(8) as i32);
            let pointer = self.aside(Type::I64, |_| Inst::Address(first));
            self.store(pointer, 8, |this, access| this.address(access, list, 0));
            return self.need_frame_record();
        }
        let area = Base::Slot(self.save_area(SAVE_AREA_BYTES));
        let places = [(Base::Incoming, named.stack_bytes), (area, SAVED_FLOATS), (area, SAVE_AREA_BYTES)];
        for (field, (base, offset)) in [0, 8, 16].into_iter().zip(places) {
            let pointer = self.aside(Type::I64, |_| Inst::Address(Amode::Offset(base, offset as i32)));
            self.store(pointer, 8, |this, access| this.address(access, list, field));
        }
        for (field, taken, bytes) in [(24, named.ints, 8), (28, named.floats, 16)] {
            let offset = self.func.constant(Type::I32, (u64::from(ARG_COUNT - taken) * bytes).wrapping_neg());
            self.store(offset, 4, |this, access| this.address(access, list, field));
        }
    }
}

impl<'a> SelectAsm<'a, Aarch64> for Selector<'a> {
    /// Without those that a function with 16-byte values must leave alone.
    const USABLE: RegSet = RegSet(USABLE.0 & !PRESERVED_FLOATS.0);
    const FRAME: RegSet = RegSet::of(&[Reg(FP), Reg(SP)]);

    fn register_named(name: &str) -> Option<Reg> {
        asm::aarch64::register_named(name)
            .map(|(number, is_float)| if is_float { Reg::float(number) } else { Reg(number) })
    }

    fn clobbered(&mut self, asm: &InlineAsm) -> Result<RegSet, String> {
        let mut clobbers = RegSet::EMPTY;
        for name in asm.clobbers.iter().filter(|name| !matches!(name.as_str(), "memory" | "cc")) {
            clobbers |= RegSet::only(Self::named(name)?);
        }
        if clobbers.has(Reg(LR)) {
            self.need_frame_record();
        }
        Ok(clobbers & USABLE)
    }

    fn asm_address(&mut self, address: Value) -> Arg {
        self.read(Role::LateUse, address)
    }
}
