//! GNU inline assembly, in LLVM's spelling of templates and constraints.

use asm::x86::{GENERAL, Named};
use codegen::asm::Template;
use ir::{Arch, AsmOperand, AsmPlace, InlineAsm, Linkage, Op, Sym, System, Type, Value};
use rustc_hash::FxHashMap;

use super::Function;
use crate::writer::{Operand, PTR, Ty, commas, quoted, result_type};

/// Stands for `%=` while the rest of a template is replaced.
const UNIQUE: &str = "\0";
const X87_REGISTERS: u32 = 8;
const X86_VECTOR_REGISTERS: u32 = 16;

/// LLVM numbers the outputs first, and an output's initial value is an input of its own.
#[derive(Default)]
struct Operands {
    /// Each with its constraint.
    outputs: Vec<(String, Ty)>,
    inputs: Vec<(String, String)>,
    /// LLVM's number for each of the statement's operands, and whether it is an integer in a register.
    numbers: Vec<(usize, bool)>,
}

fn register(arch: Arch, name: &str) -> String {
    let name = match Named::of(name).filter(|_| arch == Arch::X86_64) {
        Some(Named::General(number)) if name.starts_with(|c: char| c.is_ascii_digit()) => {
            GENERAL[usize::from(number)][3]
        }
        _ => name.trim_start_matches('%'),
    };
    match name.strip_prefix('r').filter(|_| arch == Arch::Aarch64) {
        Some(number) => format!("{{x{number}}}"),
        None => format!("{{{name}}}"),
    }
}

fn clobbers(arch: Arch, asm: &InlineAsm) -> Vec<String> {
    let flags: &[&str] =
        if arch == Arch::X86_64 { &["memory", "dirflag", "fpsr", "flags"] } else { &["memory", "cc"] };
    let mut names: Vec<String> = flags.iter().map(|&name| name.into()).collect();
    names.extend(asm.clobbers.iter().filter(|name| !flags.contains(&name.as_str())).cloned());
    // LLVM may keep values on the x87's stack, where the statement expects none.
    let is_stack = |name: &String| name.trim_start_matches('%').starts_with("st");
    if arch == Arch::X86_64
        && (asm.template.contains("fld") || asm.template.contains("fstp") || names.iter().any(is_stack))
    {
        names.retain(|name| !is_stack(name));
        names.extend(["st".into()].into_iter().chain((1..X87_REGISTERS).map(|depth| format!("st({depth})"))));
    }
    // Unlike our back end, LLVM may keep values in the upper halves.
    if asm.template.contains("vzeroupper") {
        names.extend((0..X86_VECTOR_REGISTERS).map(|number| format!("ymm{number}")));
    }
    names.iter().map(|name| format!("~{}", register(arch, name))).collect()
}

impl Function<'_, '_> {
    pub(super) fn asm(&mut self, value: Value, following: &[Value]) -> Result<Vec<Operand>, String> {
        let has_avx = self.func.attributes.extensions.raise(self.module.options.cpu) == ir::Cpu::V3;
        let (asm, arch) = (&self.func.statement(value, has_avx), self.module.decls.target.arch());
        let is_pure = self.func[value].op.is_machine();
        let operands = self.asm_operands(value, following, asm);
        let template =
            self.template(asm, &operands).map_err(|problem| format!("{}: {problem}", asm.location))?;
        let (mut constraints, types): (Vec<_>, Vec<_>) = operands.outputs.into_iter().unzip();
        let (of_inputs, inputs): (Vec<_>, Vec<_>) = operands.inputs.into_iter().unzip();
        constraints.extend(
            of_inputs
                .into_iter()
                .chain(clobbers(arch, asm).into_iter().filter(|it| !is_pure || it != "~{memory}")),
        );
        let [template, constraints] = [template, constraints.join(",")].map(|text| quoted(text.as_bytes()));
        let (ty, inputs) = (result_type(&types), commas(inputs));
        let (effect, memory) = if is_pure { ("", " memory(none)") } else { (" sideeffect", "") };
        let call = format_args!("call {ty} asm{effect} {template}, {constraints}({inputs}) nounwind{memory}");
        let whole = self.module.out.call(&types, call);
        Ok(self.module.out.unpack(&types, &whole))
    }

    /// The type of an output that something uses.
    fn output_type(&self, asm: Value, following: &[Value], nth: usize) -> Option<Type> {
        let mut results = following.iter().map(|&it| &self.func[it]).take_while(|inst| inst.op == Op::Result);
        let picked =
            if nth == 0 { Some(&self.func[asm]) } else { results.find(|it| it.result_index() == nth) };
        picked.map(|inst| inst.ty)
    }

    fn asm_operands(&mut self, value: Value, following: &[Value], asm: &InlineAsm) -> Operands {
        let arch = self.module.decls.target.arch();
        let output_count = asm.operands.iter().filter(|operand| operand.writes).count();
        let mut values = self.func.operands(value).iter().copied();
        let mut all = Operands::default();
        for operand in &asm.operands {
            if let AsmPlace::Same(earlier) = operand.place {
                all.numbers.push(all.numbers[usize::from(earlier)]);
                continue;
            }
            let input = if operand.reads { values.next() } else { None };
            let output =
                operand.writes.then(|| self.output_type(value, following, all.outputs.len())).flatten();
            let ty = output.or(input.map(|input| self.func.ty(input))).unwrap_or(operand.unread_type());
            let mut constraint = constraint(arch, operand, ty);
            let number = if operand.writes { all.outputs.len() } else { output_count + all.inputs.len() };
            all.numbers.push((
                number,
                ty.is_int() && matches!(operand.place, AsmPlace::Register | AsmPlace::Named(_)),
            ));
            if operand.writes {
                let shares = |other: &AsmOperand| !other.writes && other.place == operand.place;
                let is_shared = operand.place != AsmPlace::Register && asm.operands.iter().any(shares);
                all.outputs.push((format!("={}{constraint}", if is_shared { "" } else { "&" }), Ty::of(ty)));
                constraint = number.to_string();
            }
            if let Some(input) = input {
                all.inputs.push((constraint, self.asm_input(operand, input, ty)));
            }
        }
        all
    }

    fn asm_input(&mut self, operand: &AsmOperand, input: Value, ty: Type) -> String {
        match operand.place {
            AsmPlace::Memory => format!("ptr elementtype(i8) {}", self.get_as(input, PTR).text),
            AsmPlace::Immediate => self.get_inferred(input).to_string(),
            _ => {
                let own = self.get(input);
                if own.ty.is_float() != Ty::of(ty).is_float() {
                    return own.to_string();
                }
                self.module.out.resize(&own, Ty::of(ty), false).to_string()
            }
        }
    }

    fn template(&mut self, asm: &InlineAsm, operands: &Operands) -> Result<String, String> {
        let is_x86 = self.module.decls.target.arch() == Arch::X86_64;
        let print = &|nth: usize, modifier: Option<char>| {
            let (number, is_general) = operands.numbers[nth];
            let size = usize::try_from(asm.operands[nth].bytes.max(1).ilog2().min(3)).ok()?;
            Some(match modifier {
                None if is_x86 && is_general => format!("${{{number}:{}}}", ["b", "w", "k", "q"][size]),
                Some('z') if is_x86 => ["b", "w", "l", "q"][size].into(),
                Some(modifier) => format!("${{{number}:{modifier}}}"),
                None => format!("${{{number}}}"),
            })
        };
        let text = self.module.rename_symbols(&asm.template, &asm.symbols).replace('$', "$$");
        let text = text.split("%%").map(|part| part.replace("%=", UNIQUE)).collect::<Vec<_>>().join("%%");
        let template = Template { operands: asm.operands.len(), print, unique: 0, has_alternatives: is_x86 };
        Ok(template.substitute(&text)?.replace(UNIQUE, "${:uid}"))
    }
}

impl crate::module::Printer<'_> {
    /// Assembly, with the names that its symbols have in LLVM's.
    pub(crate) fn rename_symbols(&mut self, assembly: &str, symbols: &[Sym]) -> String {
        let decls = self.decls;
        let prefix = if decls.target.system() == System::Macos { "_" } else { "" };
        self.pinned.extend(symbols);
        let by_name: FxHashMap<&str, Sym> = symbols.iter().map(|&sym| (&*decls[sym].name, sym)).collect();
        let is_word = |c: char| c.is_alphanumeric() || "_.%".contains(c);
        let mut text = String::new();
        for line in assembly.split_inclusive('\n') {
            // The first word is an instruction, even if a variable has its name.
            let (first, rest) = line.split_at(
                line.trim_start()
                    .find(|c| !is_word(c))
                    .map_or(line.len(), |at| line.len() - line.trim_start().len() + at),
            );
            text += first;
            for piece in rest.split_inclusive(|c| !is_word(c)) {
                let word = piece.trim_end_matches(|c| !is_word(c));
                match by_name.get(decls.target.c_name(word)) {
                    Some(&sym) if decls[sym].linkage == Linkage::Internal => {
                        text.extend([prefix, &self.global(sym)[1..]])
                    }
                    Some(&sym) => text.extend([prefix, &decls[sym].name]),
                    None => text += word,
                }
                text += &piece[word.len()..];
            }
        }
        text
    }
}

fn constraint(arch: Arch, operand: &AsmOperand, ty: Type) -> String {
    match &operand.place {
        AsmPlace::Named(name) => register(arch, name),
        AsmPlace::Memory if arch == Arch::X86_64 => "*m".into(),
        AsmPlace::Memory => "*Q".into(),
        AsmPlace::Immediate => "i".into(),
        _ if ty.is_int() => "r".into(),
        _ if arch == Arch::X86_64 => "x".into(),
        _ => "w".into(),
    }
}
