//! The operands and constraints of GNU `asm` statements. The back end reads the instructions.

mod wrap;

use ir::{Arch, AsmPlace};
use wrap::Wrapped;

use super::{Checked, Checker, Spelled};
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{Asm, AsmOperand, BinaryOp, ExprId, ExprKind, Stmt};
use crate::types::{Class, Ty};

const MAX_ASM_OPERANDS: usize = 30;

/// The constraint letters that allow each kind of place.
struct Letters {
    /// A small constant that is taken as an immediate even where a register is allowed too.
    preferred_immediate: &'static str,
    integer_register: &'static str,
    float_register: &'static str,
    /// The size of the largest vector that such a register takes.
    float_bytes: u32,
    memory: &'static str,
    immediate: &'static str,
}

const X86_64: Letters = Letters {
    preferred_immediate: "gineIJKLMNZX",
    integer_register: "rqRlgpX",
    float_register: "xvX",
    float_bytes: 32,
    memory: "moVgX",
    immediate: "inseIJKLMNZ",
};
/// Few constants fit the letters for immediates, and a register does wherever it is allowed.
const AARCH64: Letters = Letters {
    preferred_immediate: "in",
    integer_register: "rgpX",
    float_register: "wX",
    float_bytes: 16,
    memory: "moVQgX",
    immediate: "insSIJKLMN",
};

/// A statement as it was written.
pub struct WrittenAsm {
    pub loc: Loc,
    /// A colon follows the template, which makes `%` special in it.
    pub is_extended: bool,
    pub template: String,
    pub outputs: Vec<WrittenOperand>,
    pub inputs: Vec<WrittenOperand>,
    pub clobbers: Vec<String>,
    /// Where an `asm goto` may jump.
    pub labels: Vec<Spelled>,
}

pub struct WrittenOperand {
    pub name: Option<Name>,
    pub constraint: String,
    pub expr: ExprId,
}

fn constrained_register(letter: char) -> Option<&'static str> {
    Some(match letter {
        'a' | 'A' => "rax",
        'b' => "rbx",
        'c' => "rcx",
        'd' => "rdx",
        'S' => "rsi",
        'D' => "rdi",
        _ => return None,
    })
}

/// Turns each `Q`, a register with a high byte, into the letter of one that nothing else claims.
fn choose_high_byte_registers(written: &mut [WrittenOperand], clobbers: &[String]) {
    for letter in ['d', 'c', 'a', 'b'] {
        let names_it = |name: &str| matches!(name.strip_prefix(letter), Some("x" | "l" | "h"));
        let is_clobbered = clobbers.iter().any(|name| names_it(name.trim_start_matches(['%', 'r', 'e'])));
        let is_free = !is_clobbered && !written.iter().any(|operand| operand.constraint.contains(letter));
        if let Some(operand) = written.iter_mut().find(|operand| is_free && operand.constraint.contains('Q'))
        {
            operand.constraint = operand.constraint.replace('Q', &letter.to_string());
        }
    }
}

impl Checker<'_, '_> {
    /// A statement that cannot be compiled is an error only if its function is emitted.
    pub fn asm_statement(&mut self, mut written: WrittenAsm) -> Checked<()> {
        let (loc, labels, clobbers) =
            (written.loc, written.labels.clone(), std::mem::take(&mut written.clobbers));
        let mut asm = Asm { template: String::new(), operands: Vec::new(), clobbers, loc, refusal: None };
        let selector = (!labels.is_empty()).then(|| ExprKind::Local(self.new_local(None, loc, Ty::INT)));
        let selector = selector.map(|local| self.node(local, Ty::INT, loc));
        if written.is_extended {
            self.extended_asm(written, selector, &mut asm)?;
        } else {
            asm.template =
                written.template.replace('%', "%%").replace('{', "%{").replace('|', "%|").replace('}', "%}");
            asm.clobbers.push("memory".to_owned());
        }
        self.emit(Stmt::Asm(self.unit.asms.len() as u32));
        self.unit.asms.push(asm);
        for ((label, number), selector) in labels.into_iter().zip(1..).zip(selector.into_iter().cycle()) {
            let number = self.literal(number, Ty::INT, loc);
            let is_chosen = self.binary(BinaryOp::Eq, selector, number, loc)?;
            let otherwise = self.open_if(is_chosen);
            self.goto(label.name, label.loc);
            self.place(otherwise);
        }
        Ok(())
    }

    pub fn file_scope_asm(&mut self, loc: Loc, text: &str) {
        let location = self.pp.sources.describe(loc);
        let assembly =
            self.unit.assembly.get_or_insert_with(|| ir::FileAsm { location, ..ir::FileAsm::default() });
        if let Some(at) = self.pp.sources.position(loc) {
            assembly.text += &format!("# {} {:?}\n", at.line, at.path);
        }
        assembly.text.extend([text, "\n"]);
    }

    /// `selector` is a variable that is to say which label the statement has jumped to.
    fn extended_asm(&mut self, whole: WrittenAsm, selector: Option<ExprId>, asm: &mut Asm) -> Checked<()> {
        let WrittenAsm { loc, template, outputs: mut written, inputs, labels, .. } = whole;
        let (outputs, arch) = (written.len(), self.types.target.arch());
        written.extend(inputs);
        if written.len() + labels.len() > MAX_ASM_OPERANDS {
            return self.fail(loc, format!("an 'asm' has at most {MAX_ASM_OPERANDS} operands"));
        }
        // Before the labels, gcc counts each operand that is read and written a second time.
        let mut names: Vec<Option<Name>> = written.iter().map(|operand| operand.name).collect();
        names.extend(written.iter().filter(|operand| operand.constraint.contains('+')).map(|_| None));
        names.extend(labels.iter().map(|label| Some(label.name)));
        for operand in &mut written {
            operand.constraint = self.number_names(&operand.constraint, &names, false, loc)?;
        }
        let mut wrapped = Wrapped { arch, text: self.number_names(&template, &names, true, loc)? };
        selector.iter().for_each(|_| wrapped.exits(names.len() - labels.len(), labels.len(), written.len()));
        wrapped.flags(&mut written);
        if arch == Arch::X86_64 {
            let format_of = |it: &WrittenOperand| {
                if let Class::Float(format) = self.types.class(self.ty(it.expr)) {
                    Some(format)
                } else {
                    None
                }
            };
            asm.refusal = wrapped.x87(&mut written, &asm.clobbers, format_of).err().map(String::from);
            choose_high_byte_registers(&mut written, &asm.clobbers);
        }
        asm.template = wrapped.text;
        let operands =
            written.iter().enumerate().map(|(index, it)| (&*it.constraint, it.expr, index < outputs));
        for (constraint, expr, is_output) in operands.chain(selector.map(|selector| ("=r", selector, true))) {
            let operand = self.asm_operand(constraint, expr, is_output, asm)?;
            asm.operands.push(operand);
        }
        Ok(())
    }

    /// Replaces each `[name]` by its operand's number: in a template, only after `%` or `%` and a letter.
    fn number_names(
        &mut self,
        text: &str,
        names: &[Option<Name>],
        is_template: bool,
        loc: Loc,
    ) -> Checked<String> {
        let (mut numbered, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('[') {
            numbered += before;
            let stem = before.strip_suffix(|c: char| c.is_ascii_alphabetic()).unwrap_or(before);
            let percents = stem.len() - stem.trim_end_matches('%').len();
            let Some((name, tail)) = after.split_once(']').filter(|_| !is_template || percents % 2 == 1)
            else {
                numbered.push('[');
                rest = after;
                continue;
            };
            let wanted = Some(self.pp.names.intern(name));
            let Some(number) = names.iter().position(|&name| name == wanted) else {
                return self.fail(loc, format!("this 'asm' has no operand named '{name}'"));
            };
            numbered += &number.to_string();
            rest = tail;
        }
        Ok(numbered + rest)
    }

    fn asm_operand(
        &mut self,
        constraint: &str,
        expr: ExprId,
        is_output: bool,
        asm: &mut Asm,
    ) -> Checked<AsmOperand> {
        let loc = self.loc(expr);
        if is_output != constraint.contains(['=', '+']) {
            return self.fail(loc, "the constraint of an output, and only of an output, has '=' or '+'");
        }
        let place = self.asm_place(constraint, expr, is_output).unwrap_or_else(|| {
            let ty = self.spell(self.ty(expr));
            asm.refusal = Some(format!("the 'asm' constraint \"{constraint}\" is not supported for {ty}"));
            AsmPlace::Register
        });
        if place == AsmPlace::Memory {
            let bytes = self.types.size(self.ty(expr)).map_or(0, |size| size.min(16) as u8);
            let object = if self.is_lvalue(expr) { expr } else { self.in_temporary_object(expr)? };
            return Ok(AsmOperand {
                place,
                input: Some(self.unseen_address_of(object, loc)?),
                output: None,
                bytes,
            });
        }
        let value = if is_output { self.check_modifiable(expr).map(|()| expr)? } else { self.value(expr)? };
        let bytes = self.types.size(self.ty(value)).map_or(0, |size| size as u8);
        if let AsmPlace::Same(number) = place {
            let Some(tied) = asm.operands.get_mut(usize::from(number)).filter(|tied| tied.input.is_none())
            else {
                return self.fail(loc, format!("the constraint \"{constraint}\" names no register output"));
            };
            let ty = tied.output.map_or(Ty::INT, |output| self.ty(output));
            tied.input = Some(if bytes < tied.bytes { self.cast(value, ty, loc)? } else { value });
            return Ok(AsmOperand { place, input: None, output: None, bytes });
        }
        let input = (!is_output || constraint.contains('+')).then_some(value);
        Ok(AsmOperand { place, input, output: is_output.then_some(value), bytes })
    }

    fn in_temporary_object(&mut self, expr: ExprId) -> Checked<ExprId> {
        let value = self.value(expr)?;
        let (ty, loc) = (self.ty(value), self.loc(value));
        let (local, step) = (self.new_local(None, loc, ty), self.single_step(value));
        Ok(self.node(ExprKind::Literal(local, step), ty, loc))
    }

    /// Picks the cheapest of the places that the constraint allows.
    fn asm_place(&self, constraint: &str, expr: ExprId, is_output: bool) -> Option<AsmPlace> {
        let letters = constraint.trim_start_matches(['=', '+', '&', '%']).split(',').next()?;
        let allows = |set: &str| letters.contains(|letter| set.contains(letter));
        let is_x86 = self.types.target.arch() == Arch::X86_64;
        let known = if is_x86 { X86_64 } else { AARCH64 };
        let ty = self.ty(expr);
        let decays = !is_output && (self.types.is_array(ty) || self.types.is_function(ty));
        let (is_word, is_float) = match self.types.class(ty) {
            Class::Integer(integer) => (integer.bits <= 64, false),
            Class::Float(format) => (false, format != ir::Type::F80),
            Class::Vector(_) => (false, ir::Type::V128.bytes() <= known.float_bytes),
            Class::Memory | Class::Void | Class::Half | Class::BitInt(_) => (decays, false),
        };
        if letters == "Yz" {
            return is_float.then(|| AsmPlace::Named("xmm0".into()));
        }
        if let Ok(number) = letters.parse() {
            return (is_word || is_float).then_some(AsmPlace::Same(number));
        }
        let is_small_constant =
            is_word && self.constant(expr).is_some_and(|value| i32::try_from(value).is_ok());
        if is_small_constant && allows(known.preferred_immediate) {
            return Some(AsmPlace::Immediate);
        }
        if is_word && allows(known.integer_register) || is_float && allows(known.float_register) {
            let ExprKind::Local(local) = self.kind(expr) else { return Some(AsmPlace::Register) };
            let named = self.unit[local].register.map(|name| self.pp.names.text(name));
            return Some(named.map_or(AsmPlace::Register, |name| {
                AsmPlace::Named(name.trim_start_matches('%').to_owned())
            }));
        }
        if let Some(register) = letters.chars().find_map(constrained_register).filter(|_| is_word && is_x86) {
            return Some(AsmPlace::Named(register.to_owned()));
        }
        if allows(known.memory) {
            return Some(AsmPlace::Memory);
        }
        (is_word && !is_output && allows(known.immediate)).then_some(AsmPlace::Immediate)
    }
}
