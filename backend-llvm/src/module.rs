//! Everything around the bodies: symbols and their linkage, attributes, hooks and metadata.

use std::collections::BTreeSet;
use std::fmt::Write;

use ir::Cpu;
use ir::{
    Arch, Conv, Data, Decls, Func, Hook, Inlining, Linkage, Module, Op, Param, Protector, SigId, Sym,
    SymbolKind, System, Target,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::aliasing::Regions;
use crate::debug::{self, Debug};
use crate::pointers::{self, Prototype};
use crate::writer::{PTR, Ty, Writer, commas, quoted, result_type};
use crate::{Addressing, Names, Options, Printed, data, function, names, probe};

/// What the functions of one module share while they are printed.
pub struct Printer<'a> {
    pub decls: &'a Decls,
    pub options: &'a Options,
    pub names: Names,
    /// By symbol. An import's is that of its first call.
    pub prototypes: Vec<Option<Prototype>>,
    /// The definitions of which LLVM assumes the default floating-point environment, if any function is strict.
    pub lax: rustc_hash::FxHashSet<Sym>,
    /// The thread-locals that are at a fixed distance from the thread pointer.
    in_static_block: rustc_hash::FxHashSet<Sym>,
    pub out: Writer,
    pub regions: Regions,
    pub debug: Option<Debug<'a>>,
    /// The symbols that assembly text names or that lie in a section, which LLVM must leave as they are.
    pub pinned: BTreeSet<Sym>,
    tail_signatures: FxHashSet<SigId>,
    keeps_frames: bool,
    /// LLVM marks the targets of indirect branches in all of a module, or in none of it.
    marks_branches: bool,
    /// The definition behind each alias that nothing can replace.
    definitions: FxHashMap<Sym, Sym>,
    used: BTreeSet<Sym>,
    sections: FxHashMap<Sym, &'a str>,
}

fn triple(target: Target) -> Result<&'static str, String> {
    Ok(match target {
        Target::X86_64Linux => "x86_64-unknown-linux-gnu",
        Target::Aarch64Linux => "aarch64-unknown-linux-gnu",
        Target::X86_64Macos => "x86_64-apple-macosx12.0.0",
        Target::Aarch64Macos => "arm64-apple-macosx12.0.0",
        Target::Wasm32Wasi => return Err(format!("LLVM output for {target} is not supported")),
    })
}

fn contains(func: &Func, op: Op) -> bool {
    func.order.iter().any(|&value| func[value].op == op)
}

/// The signatures on both sides of the function's tail calls.
fn tail_signatures(func: &Func) -> impl Iterator<Item = SigId> {
    let calls = func.order.iter().map(|&value| &func[value]).filter(|inst| inst.op == Op::TailCall);
    calls.flat_map(|call| [func.sig, call.sig()])
}

pub fn print(module: &Module, options: &Options) -> Result<Printed, String> {
    let mut text = format!("target triple = \"{}\"\n\n", triple(module.decls.target)?);
    let (all_pointers, prototypes) = pointers::find(module);
    let mut printer = Printer::new(module, options, prototypes);
    for data in &module.data {
        text += &printer.variable(data);
    }
    let targets: FxHashMap<_, _> = module.aliases.iter().copied().collect();
    for &(alias, _) in &module.aliases {
        text += &printer.alias(alias, &targets)?;
    }
    for (func, pointers) in module.funcs.iter().zip(&all_pointers) {
        text += &function::print(&mut printer, func, pointers)?;
    }
    text.push('\n');
    printer.hooks(module, &mut text);
    printer.declarations(module, &mut text)?;
    printer.metadata(crate::profile::summary(module, &all_pointers), &mut text);
    Ok(Printed { text, names: printer.names })
}

/// The end of a chain of aliases, unless it is a cycle.
fn definition(alias: Sym, targets: &FxHashMap<Sym, Sym>) -> Option<Sym> {
    let chain = std::iter::successors(Some(alias), |sym| targets.get(sym).copied());
    chain.take(targets.len() + 1).last().filter(|end| !targets.contains_key(end))
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, options: &'a Options, prototypes: Vec<Option<Prototype>>) -> Printer<'a> {
        let decls = &module.decls;
        let walks_frames = |func: &Func| func.attributes.keeps_frame || contains(func, Op::FrameAddress);
        let has_strict = module.funcs.iter().any(|func| func.attributes.strict_float);
        let is_lax = |Func { attributes, .. }: &&Func| {
            has_strict && !attributes.strict_float && attributes.inlining != Inlining::Always
        };
        let targets: FxHashMap<_, _> = module.aliases.iter().copied().collect();
        let internal = targets
            .keys()
            .filter(|&&alias| decls[alias].linkage == Linkage::Internal && !decls[alias].is_indirect);
        Printer {
            decls,
            options,
            names: Names::new(decls),
            prototypes,
            lax: module.funcs.iter().filter(is_lax).map(|func| func.sym).collect(),
            in_static_block: (module.funcs.iter().flat_map(|func| &func.insts))
                .filter(|inst| inst.op == Op::TlsAddr && inst.aux & ir::STATIC_BLOCK != 0)
                .map(|inst| inst.sym())
                .collect(),
            out: Writer::default(),
            regions: Regions::default(),
            debug: options.debug.then(|| Debug::new(decls)),
            pinned: module.sections.iter().map(|&(sym, _)| sym).collect(),
            sections: module.sections.iter().map(|(sym, name)| (*sym, name.as_str())).collect(),
            tail_signatures: module.funcs.iter().flat_map(tail_signatures).collect(),
            keeps_frames: decls.target != Target::X86_64Linux || module.funcs.iter().any(walks_frames),
            marks_branches: decls.target.arch() == Arch::X86_64
                && module.funcs.iter().any(|func| func.attributes.marks_branches),
            definitions: internal.filter_map(|&alias| Some((alias, definition(alias, &targets)?))).collect(),
            used: BTreeSet::new(),
        }
    }

    pub fn resolve(&self, sym: Sym) -> Sym {
        self.definitions.get(&sym).copied().unwrap_or(sym)
    }

    /// The name for a use of `sym`.
    pub fn global(&mut self, sym: Sym) -> String {
        let sym = self.resolve(sym);
        self.used.insert(sym);
        self.names.global(sym).into()
    }

    /// The words between the name of a global and its kind.
    fn linkage(&mut self, sym: Sym) -> String {
        self.used.insert(sym);
        let symbol = &self.decls[sym];
        let word = match symbol.linkage {
            Linkage::Internal => "internal ",
            Linkage::Export => "",
            Linkage::Weak => "weak ",
            Linkage::Import => "external ",
            Linkage::WeakImport => "extern_weak ",
        };
        let is_near = match self.options.addressing {
            _ if symbol.is_indirect => false,
            Addressing::Fixed => symbol.linkage != Linkage::WeakImport,
            Addressing::Relative => symbol.linkage.is_defined(),
            Addressing::Interposable => false,
        };
        let place = match symbol.linkage {
            Linkage::Internal => "",
            _ if symbol.hidden => "hidden ",
            _ if is_near => "dso_local ",
            _ => "",
        };
        let storage = match symbol.kind {
            SymbolKind::ThreadLocal
                if self.options.addressing == Addressing::Interposable
                    && !self.in_static_block.contains(&sym) =>
            {
                "thread_local "
            }
            SymbolKind::ThreadLocal if is_near && self.options.is_executable => "thread_local(localexec) ",
            SymbolKind::ThreadLocal => "thread_local(initialexec) ",
            _ => "",
        };
        format!("{word}{place}{storage}")
    }

    fn variable(&mut self, data: &Data) -> String {
        let (name, linkage) = (self.global(data.sym), self.linkage(data.sym));
        let kind = match data.writable {
            true => "global",
            false if self.decls[data.sym].name.is_empty() => "unnamed_addr constant",
            false => "constant",
        };
        let contents = data::contents(data, |sym| self.global(sym));
        let source = self.debug.as_ref().map_or(String::new(), |debug| debug.of_global(data.sym));
        let section = self.section(data.sym, ", ");
        format!("{name} = {linkage}{kind} {contents}{section}, align {}{source}\n", data.align.max(1))
    }

    fn alias(&mut self, alias: Sym, targets: &FxHashMap<Sym, Sym>) -> Result<String, String> {
        if self.definitions.contains_key(&alias) {
            return Ok(String::new());
        }
        let Some(target) = definition(alias, targets).filter(|&end| self.decls[end].linkage.is_defined())
        else {
            return Err(format!("the alias `{}` names no definition", self.decls[alias].name.escape_debug()));
        };
        let word = if self.decls[alias].is_indirect { "ifunc" } else { "alias" };
        let ty = if self.decls[alias].kind == SymbolKind::Func { "void ()" } else { "i8" };
        Ok(format!(
            "{} = {}{word} {ty}, ptr {}\n",
            self.global(alias),
            self.linkage(alias),
            self.global(target)
        ))
    }

    /// Only `tailcc` guarantees a tail call between different signatures, so those on either side of one get it.
    /// Those have no arguments on the stack. A `tailcc` callee would pop them, which LLVM's callers get wrong.
    pub fn convention(&self, sig: SigId) -> &'static str {
        if self.tail_signatures.contains(&sig) { "tailcc " } else { "" }
    }

    /// The parameters of a prototype, each followed by what `name` gives for its number.
    pub fn params(&self, prototype: &Prototype, name: impl Fn(usize) -> String) -> Vec<String> {
        let param = |(nth, (ty, param)): (usize, (&Ty, &Param))| match param {
            Param::Copied { size, align } if *ty == PTR => {
                format!("ptr byval([{size} x i8]) align {align}{}", name(nth))
            }
            Param::ResultAddress => format!("ptr sret([0 x i8]){}", name(nth)),
            _ => format!("{ty}{}", name(nth)),
        };
        prototype.params.iter().zip(&self.decls[prototype.sig].params).enumerate().map(param).collect()
    }

    fn signature(&self, sym: Sym, prototype: &Prototype, name: impl Fn(usize) -> String) -> String {
        let sig = &self.decls[prototype.sig];
        let params =
            commas(self.params(prototype, name).into_iter().chain(sig.variadic.map(|_| "...".into())));
        let (conv, result) = (self.convention(prototype.sig), result_type(&prototype.results));
        format!("{conv}{result} {}({params})", self.names.global(sym))
    }

    /// The start of a definition, with its attributes. Its parameters are `%p0` and so on.
    pub fn header(&mut self, func: &Func, prototype: &Prototype) -> String {
        let linkage = self.linkage(func.sym);
        let name = |nth: usize| {
            let is_exclusive = func[func.params(ir::Block::ENTRY)[nth]].aux & ir::EXCLUSIVE != 0;
            format!("{} %p{nth}", if is_exclusive { " noalias" } else { "" })
        };
        let signature = self.signature(func.sym, prototype, name);
        let (attributes, section) = (self.attributes(func).join(" "), self.section(func.sym, " "));
        let attributes =
            attributes + " " + &processor(self.decls.target, self.options.cpu, func.attributes.extensions);
        let align = match func.attributes.align {
            0 => String::new(),
            bytes => format!(" align {bytes}"),
        };
        format!("define {linkage}{signature} {attributes}{section}{align}")
    }

    fn section(&self, sym: Sym, separator: &str) -> String {
        self.sections
            .get(&sym)
            .map_or(String::new(), |name| format!("{separator}section {}", quoted(name.as_bytes())))
    }

    fn attributes(&self, func: &Func) -> Vec<&'static str> {
        let (options, target, keeps_frame) = (self.options, self.decls.target, func.attributes.keeps_frame);
        let in_instance = self.decls[func.sig].conv == Conv::Instance;
        let calls_instance = || {
            func.order
                .iter()
                .any(|&it| func[it].op == Op::Call && self.decls[func[it].sig()].conv == Conv::Instance)
        };
        // A backtrace and an exception end at the function that entered lifted code.
        let enters_instance = !in_instance && calls_instance();
        let stays_apart = func.attributes.naked
            || enters_instance
            || keeps_frame && options.exact_backtraces
            || func.attributes.inlining == Inlining::Never
            || contains(func, Op::FrameAddress) && func.attributes.inlining != Inlining::Always;
        let is_plain_c = !keeps_frame && !func.attributes.naked;
        let conditions = [
            // It is the program's own, whatever its name.
            (true, "nobuiltin null_pointer_is_valid"),
            // The table of a module's own exceptions must hold its functions and no others. Where there is none,
            // C lets the exceptions of C++ and `pthread_exit` pass.
            (in_instance != self.decls.unwinds || func.attributes.naked, "nounwind"),
            (is_plain_c && !self.decls.unwinds, "uwtable"),
            (!func.attributes.naked, probe::attribute(self.decls, func)),
            (func.attributes.protector == Protector::Buffers, "ssp"),
            (func.attributes.protector == Protector::Strong, "sspstrong"),
            (func.attributes.protector == Protector::All, "sspreq"),
            (func.attributes.strict_float, "strictfp"),
            (func.attributes.naked, "naked"),
            (stays_apart, "noinline"),
            (!stays_apart && func.attributes.inlining == Inlining::Always, "alwaysinline"),
            (!stays_apart && func.attributes.inlining == Inlining::Wanted, "inlinehint"),
            (options.for_size, "optsize"),
            (options.no_builtins, "\"no-builtins\""),
            (target.system() == System::Macos, "\"no-builtin-memset_pattern16\""),
            (keeps_frame, "\"frame-pointer\"=\"all\""),
            (is_plain_c && options.debug, "\"frame-pointer\"=\"all\""),
            (is_plain_c && !options.debug && self.keeps_frames, "\"frame-pointer\"=\"non-leaf\""),
            // Endless recursion must exhaust the stack, and not become a loop.
            (
                keeps_frame || enters_instance || func.attributes.no_tail_calls,
                "\"disable-tail-calls\"=\"true\"",
            ),
        ];
        conditions.into_iter().filter(|&(holds, _)| holds).map(|(_, words)| words).collect()
    }

    fn hooks(&mut self, module: &Module, text: &mut String) {
        let mut named = |hooks: &[Hook]| -> Vec<_> {
            hooks.iter().map(|hook| (hook.priority, self.global(hook.sym))).collect()
        };
        let (constructors, mut destructors) = (named(&module.constructors), named(&module.destructors));
        *text += &hook_list("ctors", &constructors);
        if self.decls.target.system() != System::Macos || destructors.is_empty() {
            return *text += &hook_list("dtors", &destructors);
        }
        // LLVM would register them with libSystem's `exit`, which a program does not call.
        destructors.sort_by_key(|&(priority, _)| priority);
        let array = pointer_array(destructors.into_iter().map(|(_, name)| name).collect());
        let section = "section \"__DATA,__mod_term_func,mod_term_funcs\", align 8";
        let _ = writeln!(text, "@.destructors = internal global {array}, {section}");
        let used = pointer_array(vec!["@.destructors".into()]);
        let _ = writeln!(text, "@llvm.compiler.used = appending global {used}, section \"llvm.metadata\"");
    }

    fn declarations(&mut self, module: &Module, text: &mut String) -> Result<(), String> {
        if let Some(assembly) = &module.assembly {
            let renamed = self.rename_symbols(&assembly.text, &assembly.symbols);
            let _ = writeln!(text, "module asm {}", quoted(renamed.as_bytes()));
        }
        let mut pinned: Vec<_> =
            std::mem::take(&mut self.pinned).into_iter().map(|sym| self.global(sym)).collect();
        if module.funcs.iter().any(|func| probe::calls_routine(self.decls, func)) {
            *text += &probe::definition();
            pinned.push(probe::ROUTINE.into());
        }
        if !pinned.is_empty() {
            let used = pointer_array(pinned);
            let _ = writeln!(text, "@llvm.used = appending global {used}, section \"llvm.metadata\"");
        }
        for sym in self.used.clone() {
            let symbol = &self.decls[sym];
            names::check(symbol)?;
            if symbol.linkage.is_defined() {
                continue;
            }
            let (name, linkage) = (self.global(sym), self.linkage(sym));
            let _ = match (&self.prototypes[sym.index()], symbol.kind) {
                (Some(prototype), SymbolKind::Func) => {
                    writeln!(text, "declare {linkage}{}", self.signature(sym, prototype, |_| String::new()))
                }
                (None, SymbolKind::Func) => writeln!(text, "declare {linkage}void {name}(...)"),
                // Of an empty variable LLVM does not assume that it has an address to itself.
                _ => writeln!(text, "{name} = {linkage}global [0 x i8]"),
            };
        }
        text.extend(std::mem::take(&mut self.out.intrinsics));
        Ok(())
    }

    fn metadata(&self, profile: Option<String>, text: &mut String) {
        const FIRST_FLAG: usize = 1000;
        let level = |name| format!("!{{i32 8, !\"{name} Level\", i32 2}}");
        let mut flags = match self.options.addressing {
            Addressing::Fixed => Vec::new(),
            Addressing::Relative | Addressing::Interposable => vec![level("PIC")],
        };
        if self.marks_branches {
            flags.extend(
                ["branch", "return"].map(|kind| format!("!{{i32 8, !\"cf-protection-{kind}\", i32 1}}")),
            );
        }
        flags.extend(profile);
        if let Some(debug) = &self.debug {
            flags.extend(debug::MODULE_FLAGS.map(String::from));
            debug.print(text);
        }
        let numbers = commas((FIRST_FLAG..).take(flags.len()).map(|number| format!("!{number}")));
        let _ = writeln!(text, "\n!llvm.module.flags = !{{{numbers}}}");
        for (number, flag) in (FIRST_FLAG..).zip(flags) {
            let _ = writeln!(text, "!{number} = {flag}");
        }
        self.regions.print(text);
    }
}

fn pointer_array(globals: Vec<String>) -> String {
    format!("[{} x ptr] [{}]", globals.len(), commas(globals.iter().map(|name| format!("ptr {name}"))))
}

/// LLVM's array of constructors or destructors, each with its priority.
fn hook_list(kind: &str, hooks: &[(u16, String)]) -> String {
    const ENTRY: &str = "{ i32, ptr, ptr }";
    if hooks.is_empty() {
        return String::new();
    }
    let entries =
        hooks.iter().map(|(priority, name)| format!("{ENTRY} {{ i32 {priority}, ptr {name}, ptr null }}"));
    format!("@llvm.global_{kind} = appending global [{} x {ENTRY}] [{}]\n", hooks.len(), commas(entries))
}

fn processor(target: Target, cpu: Cpu, extensions: ir::Extensions) -> String {
    if target.arch() == Arch::X86_64 {
        let level = if extensions.raise(cpu) == Cpu::V3 { 3 } else { 2 };
        return format!("\"target-cpu\"=\"x86-64-v{level}\" \"tune-cpu\"=\"generic\"");
    }
    // Only on AArch64 does LLVM's assembler refuse an instruction of an extension that was not asked for.
    let name = if target.system() == System::Macos { "apple-m1" } else { "generic" };
    let features: String =
        extensions.iter().map(|it| format!(",+{}", it.name.replace("rdma", "rdm"))).collect();
    format!("\"target-cpu\"=\"{name}\" \"target-features\"=\"+neon{features}\"")
}
