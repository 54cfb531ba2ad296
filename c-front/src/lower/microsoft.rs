//! The attribute `ms_abi`: Microsoft's convention for x86-64, in terms of System V's, so that no back end knows of it.
//!
//! There every argument is one word. The first four have registers, and room on the stack below the others. A call
//! is a System V call whose arguments are arranged to match. A definition is a few instructions that store the four
//! registers, save those that only this convention preserves, and pass the address of the words to the real body.

use std::fmt::Write;

use ir::abi::{Passing, Piece};
use ir::{
    Attributes, InlineAsm, Inlining, Linkage, Op, Param, Signature, Sym, SymbolKind, System, Type, Value,
};

use super::call::Route;
use super::place::{Location, integer_for};
use super::{Lowerer, Operand, is_pair};
use crate::source::Loc;
use crate::tree::Body;
use crate::types::{Class, MICROSOFT_WORD as WORD, Ty};

const INTEGER_REGISTERS: [&str; 4] = ["rcx", "rdx", "r8", "r9"];
/// The first of the vector registers that a callee preserves, and how many they are.
const FIRST_PRESERVED: u32 = 6;
const PRESERVED_COUNT: u32 = 10;

impl Lowerer<'_, '_> {
    pub(super) fn microsoft_result(&mut self, ty: Ty) -> Route {
        let (class, bytes) = (self.types.class(ty), self.size(ty, Loc::NONE));
        let whole = |ty| Passing::Pieces([Some(Piece { offset: 0, bytes, ty }), None, None, None]);
        let passing = match class {
            Class::Void => Passing::Pieces([None; 4]),
            Class::Float(format @ (Type::F32 | Type::F64)) => whole(format),
            Class::Vector(_) if bytes == Type::V128.bytes() => whole(Type::V128),
            _ if self.types.fills_microsoft_word(ty) => whole(integer_for(bytes)),
            _ if is_pair(class) => {
                self.error(
                    self.unit[self.function.id].loc,
                    "a 128-bit integer as the result of an 'ms_abi' function is not supported",
                );
                Passing::Memory
            }
            _ => Passing::Memory,
        };
        self.route_for(passing, class)
    }

    /// Pushes the word that stands for an argument.
    pub(super) fn send_microsoft_word(&mut self, value: Operand, ty: Ty) {
        let mut word = self.copy_of(value, ty.unqualified());
        if self.types.fills_microsoft_word(ty) {
            let bytes = self.size(ty, Loc::NONE);
            word = self.load_bytes(Location::at(word), bytes, Type::I64);
        }
        self.arguments.push(word);
    }

    /// Turns the words from `first` on into System V's arguments. Each of the first four goes in both of its
    /// registers, as a variable argument must.
    pub(super) fn arrange_microsoft_words(&mut self, first: usize, first_param: usize) {
        let (mut words, zero) = (self.arguments.split_off(first), self.builder.constant(Type::I64, 0));
        words.resize(words.len().max(INTEGER_REGISTERS.len()), zero);
        let (in_registers, on_stack) = words.split_at(INTEGER_REGISTERS.len());
        // System V's order is rdi, rsi, rdx, rcx, r8, r9.
        self.arguments.extend([zero, zero, words[1], words[0], words[2], words[3]]);
        self.arguments
            .extend(in_registers.iter().map(|&word| self.builder.unary(Op::Bitcast, Type::F64, word)));
        self.arguments.extend(in_registers.iter().map(|_| zero).chain(on_stack.iter().copied()));
        self.params.truncate(first_param);
        self.params
            .extend(self.arguments[first..].iter().map(|&word| Param::Value(self.builder.func.ty(word))));
    }

    /// Defines `sym` as the way into the function, and gives the symbol for its body.
    pub(super) fn define_microsoft_entry(&mut self, sym: Sym, body: &Body) -> Sym {
        let name = format!("{}.body", self.module.decls[sym].name);
        let template = self.entry_text(&name, body);
        let sig = self.module.decls.intern_sig(&Signature::default());
        self.builder.start(&self.module.decls, sym, sig);
        let Attributes { align, marks_branches, .. } = self.attributes(self.function.id, body);
        self.builder.func.attributes = Attributes {
            naked: true,
            inlining: Inlining::Never,
            align,
            marks_branches,
            ..Attributes::default()
        };
        self.builder.asm(InlineAsm { template, ..InlineAsm::default() }, Type::Void, &[]);
        self.builder.unreachable();
        self.builder.finish();
        self.module.funcs.push(self.builder.func.trimmed());
        self.module.decls.declare(name, SymbolKind::Func, Linkage::Internal)
    }

    fn entry_text(&mut self, body_name: &str, body: &Body) -> String {
        let hidden = usize::from(matches!(self.own_result_route(), Route::Memory));
        let mut text = "push %rbp; mov %rsp, %rbp; push %rdi; push %rsi; lea 16(%rbp), %rdi\n".to_owned();
        for (nth, register) in INTEGER_REGISTERS.iter().enumerate() {
            let parameter = nth.checked_sub(hidden).and_then(|nth| body.parameters.get(nth));
            let _ = match parameter.map(|&(_, ty)| self.types.class(ty)) {
                Some(Class::Float(Type::F32 | Type::F64)) => {
                    writeln!(text, "movsd %xmm{nth}, {}(%rdi)", 8 * nth)
                }
                _ => writeln!(text, "mov %{register}, {}(%rdi)", 8 * nth),
            };
        }
        let preserved = |form: fn(u32, u32) -> String| -> String {
            (0..PRESERVED_COUNT).map(|nth| form(FIRST_PRESERVED + nth, 16 * nth)).collect()
        };
        let saves = preserved(|register, offset| format!("movups %xmm{register}, {offset}(%rsp)\n"));
        let restores = preserved(|register, offset| format!("movups {offset}(%rsp), %xmm{register}\n"));
        let (room, prefix) =
            (16 * PRESERVED_COUNT, if self.types.target.system() == System::Macos { "_" } else { "" });
        let _ = write!(text, "sub ${room}, %rsp\n{saves}call {prefix}{body_name}\n{restores}");
        let _ = write!(text, "add ${room}, %rsp; pop %rsi; pop %rdi; pop %rbp; ret");
        text.replace('%', "%%")
    }

    /// The address of the word of argument number `nth`.
    pub(super) fn microsoft_word(&mut self, nth: usize) -> Value {
        let hidden = usize::from(self.function.result_address.is_some());
        self.builder.binary_imm(Op::Add, self.builder.param(0), (hidden + nth) as i64 * i64::from(WORD))
    }

    pub(super) fn receive_microsoft_words(&mut self, body: &Body) {
        if let Route::Memory = self.own_result_route() {
            self.function.result_address =
                Some(self.load_from(Location::at(self.builder.param(0)), Ty::VOID_POINTER).word());
        }
        for (nth, &(local, ty)) in body.parameters.iter().enumerate() {
            let mut address = self.microsoft_word(nth);
            if !self.types.fills_microsoft_word(ty) {
                address = self.load_from(Location::at(address), Ty::VOID_POINTER).word();
            }
            let (value, own) = (self.load_from(Location::at(address), ty), self.unit[local].ty.unqualified());
            let (value, place) =
                (self.convert(value, self.types.class(ty), self.types.class(own)), self.local(local));
            self.store(place, own, value);
        }
    }
}
