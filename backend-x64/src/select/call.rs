//! Selects calls, returns and the arrival of parameters.

use codegen::{Role, Select, SelectCalls};
use ir::{Conv, Param, Signature, Type, Value};

use super::Selector;
use crate::X64;
use crate::abi::{RAX, RDX, SAVE_AREA_BYTES, SAVED_FLOATS, SYSTEM_V};
use crate::encode::Size;
use crate::inst::{Amode, Anchor, Call, Inst, LEA, MOV_LOAD, Src, load_opcode, size_of};

impl<'a> SelectCalls<'a, X64> for Selector<'a> {
    fn receive_on_stack(&mut self, value: Value, param: Param, offset: u32) {
        let ty = self.func.ty(value);
        let opcode = if matches!(param, Param::Copied { .. }) { LEA } else { load_opcode(ty) };
        let src = Src::Mem(Amode::anchored(Anchor::Incoming, offset as i32));
        self.define(value);
        self.finish(Inst::Plain { opcode, size: size_of(ty), src });
    }

    fn pass_on_stack(&mut self, arg: Value, param: Param, offset: u32) {
        let to = Amode::anchored(Anchor::Outgoing, offset as i32);
        match param {
            Param::Copied { size, .. } => self.copy(|_, _| to, arg, size),
            _ => self.store_to(to, arg, param.ty(self.decls.target).bytes()),
        }
    }

    fn clear_upper_half(&mut self, value: Value) -> Value {
        self.converted(MOV_LOAD, Size::Long, value)
    }
}

fn x87_results(sig: &Signature) -> u8 {
    sig.results.iter().filter(|&&ty| ty == Type::F80).count() as u8
}

impl Selector<'_> {
    pub(super) fn ret(&mut self) {
        self.read_results();
        self.finish(Inst::Return { x87_results: x87_results(&self.decls[self.func.sig]) });
    }

    pub(super) fn select_call(&mut self, value: Value, is_tail: bool) {
        let (to, arguments) = self.start_call(value);
        let sig = &self.decls[self.func[value].sig()];
        let mut call = Call {
            to,
            float_args: sig.variadic.map(|_| arguments.floats),
            extends: 0,
            x87_results: x87_results(sig),
            passes_wide: sig.params.contains(&Param::Value(Type::V256)),
        };
        if is_tail {
            return self.finish(Inst::TailCall(call));
        }
        let narrow = self.define_results();
        if self.in_instance && sig.conv == Conv::C {
            call.extends = u8::from(narrow.has(RAX)) | u8::from(narrow.has(RDX)) << 1;
        }
        self.finish_call(Inst::Call(call), to);
    }

    pub(super) fn va_start(&mut self, list: Value) {
        let named = SYSTEM_V.arguments(self.decls.target, &self.decls[self.func.sig]);
        let save_area = self.save_area(SAVE_AREA_BYTES);
        let offsets = [8 * u32::from(named.ints), SAVED_FLOATS + 16 * u32::from(named.floats)];
        for (field, offset) in [0, 4].into_iter().zip(offsets) {
            let (to, offset) =
                (self.address(Role::Use, list, field), self.func.constant(Type::I32, offset.into()));
            self.store_to(to, offset, 4);
        }
        let areas = [
            Amode::anchored(Anchor::Incoming, named.stack_bytes as i32),
            Amode::anchored(Anchor::Slot(save_area), 0),
        ];
        for (field, area) in [8, 16].into_iter().zip(areas) {
            let pointer =
                self.aside(Type::I64, |_| Inst::Plain { opcode: LEA, size: Size::Quad, src: Src::Mem(area) });
            let to = self.address(Role::Use, list, field);
            self.store_to(to, pointer, 8);
        }
    }
}
