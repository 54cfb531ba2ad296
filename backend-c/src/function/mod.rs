//! Prints one function: its variables at the top, and then a flat row of labels and statements.

mod call;
mod control;
mod expression;
mod plan;
mod statement;
mod variables;

use std::collections::BTreeSet;
use std::fmt::Write;

pub(crate) use call::bouncer;
use ir::{Block, Cfg, Conv, Func, HeapBase, Op, Param, Protector, SigId, Sym, Type, Value};
use plan::Plan;
use variables::{Variable, Variables};

use crate::Printer;
use crate::piece::Piece;
use crate::types::c_type;

/// What every compiler can align a local variable to.
const STACK_ALIGN: u32 = 16;
/// Less than a page, since a compiler adds bytes of its own.
const LARGEST_UNPROBED_FRAME: u64 = 3 << 10;

/// Appends to the text of a [`Writer`].
macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $writer.text, format_args!($($format)*));
    }};
}
use put;

/// A function as C.
pub struct Function {
    pub(crate) sym: Sym,
    pub(crate) sig: SigId,
    pub(crate) piece: Piece,
    /// Why the text must not be used.
    pub(crate) problem: Option<String>,
}

struct Writer<'a> {
    printer: &'a Printer<'a>,
    func: &'a Func,
    cfg: &'a Cfg,
    plan: &'a Plan,
    variables: Variables,
    text: String,
    /// The declarations that the statements have turned out to need.
    locals: BTreeSet<String>,
    /// By type, whether the variable after the last is in use, to break a cycle of copies.
    has_spare: [bool; Type::ALL.len()],
    is_jumped_to: Vec<bool>,
    in_instance: bool,
    /// The instance must be as the specification says even after a trap.
    exact_stores: bool,
    uses_heap: bool,
    /// It holds blocks from `bl_alloca`, which it must free.
    allocates: bool,
    calls_lifted_code: bool,
    unwinds: bool,
    problem: Option<String>,
}

pub(crate) fn print(printer: &Printer, func: &Func) -> Function {
    let mut cfg = Cfg::default();
    cfg.compute(func);
    let insts = || cfg.order.iter().flat_map(|&block| func.body(block)).map(|&value| &func[value]);
    let allocates = insts().any(|inst| matches!(inst.op, Op::Alloca | Op::StackSave));
    // After `longjmp`, a variable must still hold the value that it had at `setjmp`.
    let may_share = !func.attributes.calls_setjmp;
    let in_instance = printer.decls[func.sig].conv == Conv::Instance;
    // Only a host can look at the memory after a trap.
    let has_host = printer.options.has_c || printer.options.interface.is_some();
    let exact_stores = has_host && func.attributes.exact;
    let may_nest = may_share && !allocates && !func.attributes.strict_float;
    let plan = Plan::new(func, &cfg.order, may_nest, exact_stores);
    let mut writer = Writer {
        printer,
        func,
        cfg: &cfg,
        plan: &plan,
        variables: variables::allocate(func, &cfg, &plan, may_share),
        text: String::new(),
        locals: BTreeSet::new(),
        has_spare: Default::default(),
        is_jumped_to: vec![false; func.blocks.len()],
        in_instance,
        exact_stores,
        uses_heap: false,
        allocates,
        calls_lifted_code: insts()
            .any(|inst| inst.op == Op::Call && printer.decls[inst.sig()].conv == Conv::Instance),
        unwinds: false,
        problem: None,
    };
    writer.refuse_attributes();
    writer.refuse_types();
    writer.blocks();
    let name = printer.symbols.name(func.sym);
    let text = if insts().any(|inst| inst.op == Op::TailCall) {
        writer.probed_definition(&format!("{name}_step")) + &writer.trampoline(name)
    } else {
        writer.probed_definition(name)
    };
    Function { sym: func.sym, sig: func.sig, piece: Piece::new(name, text), problem: writer.problem }
}

impl Writer<'_> {
    fn refuse(&mut self, what: &str) {
        self.problem.get_or_insert_with(|| self.printer.refusal(self.func.sym, what));
    }

    /// C has no type for these.
    fn refuse_types(&mut self) {
        let (decls, func) = (self.printer.decls, self.func);
        let calls = func.insts.iter().filter(|inst| inst.op.is_call()).map(|inst| inst.sig());
        if calls.chain([func.sig]).any(|sig| decls[sig].results == [Type::F80; 2]) {
            self.refuse("a complex `long double` as a result");
        }
        if decls.target.long_double() != Type::F128 && func.insts.iter().any(|inst| inst.ty == Type::F128) {
            self.refuse("`_Float128`");
        }
    }

    /// These are up to the compiler that builds the file.
    fn refuse_attributes(&mut self) {
        let attributes = self.func.attributes;
        let asked = [
            (attributes.align > 1, "a function's alignment"),
            (attributes.protector != Protector::None, "a stack protector"),
            (attributes.marks_branches, "-fcf-protection"),
        ];
        asked.into_iter().filter(|&(is_asked, _)| is_asked).for_each(|(_, what)| self.refuse(what));
    }

    fn variable(&self, value: Value) -> Variable {
        Variable { ty: self.func.ty(value), number: self.variables.numbers[value.index()] }
    }

    fn is_copied(&self, param: usize) -> bool {
        matches!(self.printer.decls[self.func.sig].params[param], Param::Copied { .. })
    }

    /// Volatile variables keep their values after `longjmp`, and the operations on them in their order.
    fn is_volatile(&self) -> bool {
        self.func.attributes.calls_setjmp || self.func.attributes.strict_float
    }

    /// Whether the parameter's variable is a local. gcc may forget that a parameter is volatile.
    fn has_twin(&self, param: usize) -> bool {
        self.is_copied(param) || self.is_volatile()
    }

    fn param_name(&self, nth: usize) -> String {
        let variable = self.variable(self.func.params(Block::ENTRY)[nth]);
        if self.has_twin(nth) { format!("_p{nth}") } else { variable.to_string() }
    }

    /// A module's large frame could reach past the stack's guard page. So a small one goes first, which touches
    /// each page of it.
    fn probed_definition(&self, name: &str) -> String {
        let variables = Type::ALL.into_iter().filter(|&ty| ty != Type::Void);
        let sizes =
            variables.map(|ty| u64::from(self.variables.counts[ty as usize]) * u64::from(ty.bytes().max(8)));
        let bytes: u64 = sizes.chain(self.func.slots.iter().map(|slot| slot.size.into())).sum();
        if !self.func.attributes.keeps_frame || bytes <= LARGEST_UNPROBED_FRAME {
            return self.definition(name);
        }
        let (sig, prototype) = (self.func.sig, self.printer.prototype(self.func.sig));
        let head = prototype.declaration(name, |nth, ty| format!("{ty} _p{nth}"));
        let arguments = Vec::from_iter((0..prototype.named).map(|nth| format!("_p{nth}"))).join(",");
        let keyword = if self.printer.decls[sig].results.is_empty() { "" } else { "return " };
        let start = format!("bl_sig{} *volatile _body={name}_body;\nbl_probe({bytes}ul);", sig.0);
        self.definition(&format!("{name}_body"))
            + &format!("static {head}{{\n{start}\n{keyword}_body({arguments});\n}}\n")
    }

    fn definition(&self, name: &str) -> String {
        let attributes = self.func.attributes;
        let qualifier = if self.is_volatile() { "volatile " } else { "" };
        let prototype = self.printer.prototype(self.func.sig);
        let head = prototype.declaration(name, |nth, ty| format!("{qualifier}{ty} {}", self.param_name(nth)));
        let mut text = format!("static {head}{{\n");
        if attributes.strict_float {
            // The others do not know the pragma, and compare as it asks anyway.
            text += "#if defined __clang__ || defined __bootlift__\n#pragma STDC FENV_ACCESS ON\n#endif\n";
        }
        self.declare_variables(qualifier, &mut text);
        text.extend(self.locals.iter().map(String::as_str));
        if self.allocates {
            let _ = writeln!(text, "{qualifier}bl_u64 _blocks=0;");
        }
        if self.uses_heap {
            let _ = match self.printer.decls.heap {
                Some(HeapBase::Variable(base)) => {
                    writeln!(text, "bl_u8 *_m={};", self.printer.symbols.name(base))
                }
                _ => unreachable!("portable code cannot fix the place of its memory"),
            };
        }
        for (nth, &param) in
            self.func.params(Block::ENTRY).iter().enumerate().filter(|it| self.has_twin(it.0))
        {
            let address = if self.is_copied(nth) { "(bl_u64)&" } else { "" };
            let _ = writeln!(text, "{}={address}_p{nth};", self.variable(param));
        }
        text + &self.text + "}\n"
    }

    fn declare_variables(&self, qualifier: &str, text: &mut String) {
        let params = self.func.params(Block::ENTRY).iter().enumerate().filter(|it| !self.has_twin(it.0));
        let params: rustc_hash::FxHashSet<_> = params.map(|(_, &param)| self.variable(param)).collect();
        for ty in Type::ALL {
            let count = self.variables.counts[ty as usize] + u32::from(self.has_spare[ty as usize]);
            let all = (0..count).map(|number| Variable { ty, number });
            let names: Vec<_> = all.filter(|it| !params.contains(it)).map(|it| it.to_string()).collect();
            if !names.is_empty() {
                // Helpers take the addresses of vectors, which keeps them in memory anyway.
                let qualifier = if ty == Type::V128 { "" } else { qualifier };
                let _ = writeln!(text, "{qualifier}{} {};", c_type(ty), names.join(","));
            }
        }
    }

    /// Writes the address of a stack slot, and declares it.
    fn slot_address(&mut self, slot: ir::SlotId) {
        let (ir::Slot { size, align, .. }, name) = (self.func[slot], format!("_s{}", slot.0));
        let slack = align.saturating_sub(STACK_ALIGN);
        let (declared_align, size) = (align.clamp(1, STACK_ALIGN), (size + slack).max(1));
        // gcc keeps an array whose every access it sees in registers, volatile or not, and `longjmp` resets those.
        let declarators = match self.func.attributes.calls_setjmp {
            true => format!("{name}_bytes[{size}];\nbl_u8 *volatile {name}={name}_bytes"),
            false => format!("{name}[{size}]"),
        };
        self.locals.insert(format!("_Alignas({declared_align}) bl_u8 {declarators};\n"));
        if slack == 0 {
            put!(self, "(bl_u64){name}");
        } else {
            put!(self, "(((bl_u64){name}+{slack})&-{align}ul)");
        }
    }
}
