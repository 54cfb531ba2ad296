//! Instruction selection: the patterns that `codegen`'s backward walk matches.
//!
//! An address in the heap is extended by the access itself, so lifted functions, like C's, leave the
//! upper half of an `I32`'s register undefined.

mod call;
mod condition;
mod float;
mod integer;
mod memory;
mod vector;

use codegen::{Role, Select, SelectAsm, SelectCalls, Walk};
use ir::{Cfg, Op, Type, Value};

use crate::Aarch64;
use crate::inst::{Arg, Form, Inst, NO_ARG, ZERO};

/// As an input: the zero register.
const ZERO_REGISTER: Value = Value(u32::MAX - 1);

/// An instruction word, and the values for its fields from `Rn` on.
#[derive(Clone, Copy)]
struct Pattern {
    word: u32,
    inputs: [Value; 3],
}

fn pattern<const N: usize>(word: u32, values: [Value; N]) -> Pattern {
    let mut inputs = [Value::NONE; 3];
    inputs[..N].copy_from_slice(&values);
    Pattern { word, inputs }
}

struct Selector<'a>(Walk<'a, Aarch64>);

codegen::extends!(Selector<'a> => Walk<'a, Aarch64>);

pub fn select(walk: Walk<Aarch64>, cfg: &Cfg) -> Result<(), String> {
    Selector(walk).select_function(cfg)
}

impl<'a> Select<'a, Aarch64> for Selector<'a> {
    fn select_root(&mut self) -> Result<(), String> {
        use Op::*;
        let inst = self.func[self.root];
        match inst.op {
            Add | Sub if let Some(carrying) = self.carrying().filter(|it| it.lower.is_some()) => {
                self.with_carry(carrying)
            }
            Add | Sub | Mul | MulHiS | MulHiU | DivS | DivU | RemS | RemU | And | Or | Xor | Shl | ShrS
            | ShrU | Rotl | Rotr | Clz | Ctz | Popcnt | Bswap | Sext8 | Sext16 | Sext | Zext | Wrap => {
                let pattern = self.integer(inst);
                self.plain(pattern);
            }
            Cmp | FCmp | Select | TrapIf | Branch | Switch => self.conditional(inst),
            Load | Store | MemCopy | MemZero | Prefetch => self.memory(inst),
            AtomicLoad | AtomicStore | AtomicRmw | AtomicCas | Fence => self.atomic(inst),
            TlsAddr | Alloca | StackSave | StackRestore | FrameAddress => self.special_address(inst),
            Splat | GetLane | SetLane | Shuffle | Vector1 | Vector2 | Vector3 => self.vector(inst),
            VaStart => self.va_start(inst.args[0]),
            Call => self.call(self.root, false),
            Asm | Machine1 | Machine2 | Machine3 => return self.select_asm(Inst::Asm),
            Result => self.want_result(),
            Return => {
                self.read_results();
                self.finish(Inst::Return);
            }
            TailCall => self.call(self.root, true),
            Threw => unreachable!("a catching call has an edge instead by now"),
            IsConstant | ObjectSize | Bounded | Pinned | Scope | Scoped => {
                unreachable!("only the optimizer sees these")
            }
            Jump => self.finish(Inst::Jump),
            Trap => self.finish(Inst::Trap(inst.trap())),
            Unreachable => self.finish(Inst::Unreachable),
            _ => self.float(inst),
        }
        Ok(())
    }

    fn entry(&mut self) {
        self.receive_parameters(Inst::Entry);
    }

    fn call(&mut self, value: Value, is_tail: bool) {
        self.select_call(value, is_tail);
    }
}

impl Selector<'_> {
    #[inline]
    fn input(&mut self, value: Value) -> Arg {
        match value {
            Value::NONE => NO_ARG,
            ZERO_REGISTER => ZERO,
            _ => self.read(Role::Use, value),
        }
    }

    /// Adds the pattern's inputs as operands.
    #[inline]
    fn form(&mut self, result: Arg, pattern: Pattern) -> Form {
        let [n, m, a] = pattern.inputs.map(|value| self.input(value));
        Form { word: pattern.word, args: [result, n, m, a] }
    }

    /// Selects the root as one instruction.
    #[inline]
    fn plain(&mut self, pattern: Pattern) {
        let result = self.define(self.root);
        let form = self.form(result, pattern);
        self.finish(Inst::Plain(form));
    }

    /// Emits one instruction ahead of the root's, and gives its result.
    fn computed(&mut self, ty: Type, pattern: Pattern) -> Value {
        self.aside(ty, |this| Inst::Plain(this.form(0, pattern)))
    }

    #[inline]
    fn immediate(&self, value: Value) -> Option<i64> {
        let inst = &self.func[value];
        (inst.op == Op::Const).then(|| inst.signed())
    }

    /// For a field in which register 31 reads as zero.
    #[inline]
    fn or_zero(&self, value: Value) -> Value {
        if self.immediate(value) == Some(0) { ZERO_REGISTER } else { value }
    }

    /// The instruction of `value`, if its one user may as well do its work.
    #[inline]
    fn foldable(&self, value: Value) -> Option<ir::Inst> {
        (self.usage.has_one_use(value) && self.is_cheap_to_repeat(value)).then(|| self.func[value])
    }
}
