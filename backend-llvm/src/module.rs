//! Everything around the bodies: symbols and their linkage, attributes, hooks and metadata.

use std::collections::BTreeSet;
use std::fmt::Write;

use ir::{
    Arch, Conv, Cpu, Data, Decls, Func, Hook, Inlining, Linkage, Module, Param, Protector, SigId, Sym,
    SymbolKind, System, Target, Touched,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::aliasing::Regions;
use crate::debug::{self, Debug};
use crate::pointers::Prototype;
use crate::program::Program;
use crate::split::Part;
use crate::writer::{PTR, Ty, Writer, commas, quoted, result_type};
use crate::{Addressing, Names, Options, Printed, data, function, names, probe};

/// What the functions of one part share while they are printed.
pub struct Printer<'a> {
    pub program: &'a Program<'a>,
    pub decls: &'a Decls,
    pub options: &'a Options,
    pub out: Writer,
    pub regions: Regions,
    pub debug: Option<Debug<'a>>,
    /// The symbols that assembly text names or that lie in a section, which LLVM must leave as they are.
    pub pinned: BTreeSet<Sym>,
    names: Names,
    /// The prototype of each import's first call.
    first_calls: FxHashMap<Sym, Prototype>,
    /// What the part defines, and what it has copies of.
    own: FxHashSet<Sym>,
    copied: FxHashSet<Sym>,
    used: FxHashSet<Sym>,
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

pub fn print(program: &Program, part: &Part) -> Result<Printed, String> {
    let module = program.module;
    let mut text = format!("target triple = \"{}\"\n\n", triple(module.decls.target)?);
    let mut printer = Printer::new(program, part);
    for &data in part.data.iter().chain(&part.copied_data) {
        text += &printer.variable(&module.data[data]);
    }
    for &alias in &part.aliases {
        text += &printer.alias(module.aliases[alias].0)?;
    }
    for &func in part.funcs.iter().chain(&part.copied_funcs) {
        text += &function::print(&mut printer, &module.funcs[func], &program.pointers[func])?;
    }
    text.push('\n');
    if part.has_rest {
        printer.hooks(module, &mut text);
        printer.assembly(module, &mut text);
    }
    printer.pins(part, &mut text);
    printer.declarations(&mut text)?;
    printer.metadata(&mut text);
    Ok(Printed { text, names: printer.names })
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, part: &Part) -> Printer<'a> {
        let Module { decls, funcs, data, aliases, .. } = program.module;
        let symbols = |these: &[usize], those: &[usize]| -> FxHashSet<_> {
            these.iter().map(|&at| funcs[at].sym).chain(those.iter().map(|&at| data[at].sym)).collect()
        };
        let mut own = symbols(&part.funcs, &part.data);
        own.extend(part.aliases.iter().map(|&at| aliases[at].0));
        Printer {
            program,
            decls,
            options: program.options,
            out: Writer::default(),
            regions: Regions::default(),
            debug: program.options.debug.then(|| Debug::new(program, part, &own)),
            pinned: own.iter().copied().filter(|sym| program.sections.contains_key(sym)).collect(),
            names: Names::default(),
            first_calls: FxHashMap::default(),
            own,
            copied: symbols(&part.copied_funcs, &part.copied_data),
            used: FxHashSet::default(),
        }
    }

    /// The name for a use of `sym`.
    pub fn global(&mut self, sym: Sym) -> String {
        let sym = self.program.resolve(sym);
        self.used.insert(sym);
        self.names.global(self.decls, &self.program.names, sym).into()
    }

    /// A function that the program does not define has the prototype of its first call.
    pub fn prototype(&mut self, sym: Sym, of_call: impl FnOnce() -> Prototype) -> &Prototype {
        let settled = self.program.prototypes[sym.index()].as_ref();
        settled.unwrap_or_else(|| self.first_calls.entry(sym).or_insert_with(of_call))
    }

    /// The words between the name of a global and its kind.
    fn linkage(&self, sym: Sym) -> String {
        let (symbol, is_shared) = (&self.decls[sym], self.program.split.shared.contains(&sym));
        let word = match symbol.linkage {
            Linkage::WeakImport => "extern_weak ",
            _ if self.copied.contains(&sym) => "available_externally ",
            _ if !self.own.contains(&sym) => "external ",
            Linkage::Internal if !is_shared => "internal ",
            Linkage::Weak => "weak ",
            _ => "",
        };
        let is_near = match self.options.addressing {
            _ if symbol.is_indirect => false,
            Addressing::Fixed => symbol.linkage != Linkage::WeakImport,
            Addressing::Relative => symbol.linkage.is_defined(),
            Addressing::Interposable => false,
        };
        let place = match symbol.linkage {
            Linkage::Internal if is_shared => "hidden ",
            Linkage::Internal => "",
            _ if symbol.hidden => "hidden ",
            _ if is_near => "dso_local ",
            _ => "",
        };
        let storage = match symbol.kind {
            SymbolKind::ThreadLocal
                if self.options.addressing == Addressing::Interposable
                    && !self.program.in_static_block.contains(&sym) =>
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

    fn alias(&mut self, alias: Sym) -> Result<String, String> {
        if self.program.resolve(alias) != alias {
            return Ok(String::new());
        }
        let Some(&target) =
            self.program.definitions.get(&alias).filter(|&&end| self.decls[end].linkage.is_defined())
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
        if self.program.tail_signatures.contains(&sig) { "tailcc " } else { "" }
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

    fn signature(&mut self, sym: Sym, prototype: &Prototype, name: impl Fn(usize) -> String) -> String {
        let sig = &self.decls[prototype.sig];
        let params =
            commas(self.params(prototype, name).into_iter().chain(sig.variadic.map(|_| "...".into())));
        let (conv, result) = (self.convention(prototype.sig), result_type(&prototype.results));
        format!("{conv}{result} {}({params})", self.global(sym))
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
        (self.program.sections)
            .get(&sym)
            .map_or(String::new(), |name| format!("{separator}section {}", quoted(name.as_bytes())))
    }

    fn attributes(&self, func: &Func) -> Vec<&'static str> {
        let (options, target, keeps_frame) = (self.options, self.decls.target, func.attributes.keeps_frame);
        let in_instance = self.decls[func.sig].conv == Conv::Instance;
        let (enters_instance, stays_apart) =
            (self.program.enters_instance(func), self.program.stays_apart(func));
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
            (is_plain_c && !options.debug && self.program.keeps_frames, "\"frame-pointer\"=\"non-leaf\""),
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

    fn assembly(&mut self, module: &Module, text: &mut String) {
        if let Some(assembly) = &module.assembly {
            let renamed = self.rename_symbols(&assembly.text, &assembly.symbols);
            let _ = writeln!(text, "module asm {}", quoted(renamed.as_bytes()));
        }
    }

    fn pins(&mut self, part: &Part, text: &mut String) {
        let mut pinned: Vec<_> =
            std::mem::take(&mut self.pinned).into_iter().map(|sym| self.global(sym)).collect();
        let mut funcs = part.funcs.iter().chain(&part.copied_funcs).map(|&at| &self.program.module.funcs[at]);
        if funcs.any(|func| probe::calls_routine(self.decls, func)) {
            *text += &probe::definition();
            pinned.push(probe::ROUTINE.into());
        }
        if !pinned.is_empty() {
            let used = pointer_array(pinned);
            let _ = writeln!(text, "@llvm.used = appending global {used}, section \"llvm.metadata\"");
        }
    }

    /// In the order of their names, which no other part's change can alter.
    fn declarations(&mut self, text: &mut String) -> Result<(), String> {
        let mut used: Vec<_> = self.used.clone().into_iter().map(|sym| (self.global(sym), sym)).collect();
        used.sort_unstable();
        for (name, sym) in used {
            names::check(&self.decls[sym])?;
            if !self.own.contains(&sym) && !self.copied.contains(&sym) {
                *text += &self.declaration(sym, &name);
            }
        }
        text.extend(std::mem::take(&mut self.out.intrinsics));
        Ok(())
    }

    fn declaration(&mut self, sym: Sym, name: &str) -> String {
        let linkage = self.linkage(sym);
        if self.decls[sym].kind != SymbolKind::Func {
            // Of an empty variable LLVM does not assume that it has an address to itself.
            let (size, align) = self.program.extents.get(&sym).copied().unwrap_or((0, 1));
            return format!("{name} = {linkage}global [{size} x i8], align {align}\n");
        }
        let prototype = self.program.prototypes[sym.index()].as_ref().or(self.first_calls.get(&sym)).cloned();
        let signature = match prototype {
            Some(prototype) => self.signature(sym, &prototype, |_| String::new()),
            None => format!("void {name}(...)"),
        };
        format!("declare {linkage}{signature}{}\n", self.promises(sym))
    }

    /// What LLVM would find out about a function of another part, if it saw that.
    fn promises(&self, sym: Sym) -> String {
        let (program, linkage) = (self.program, self.decls[sym].linkage);
        let Some(place) = program.final_place(sym) else {
            return if linkage.is_defined() { " nobuiltin" } else { "" }.into();
        };
        let (outline, in_instance) =
            (&program.outlines[place], self.decls[program.module.funcs[place].sig].conv == Conv::Instance);
        let mut text = String::from(" nobuiltin");
        if !outline.may_throw || in_instance != self.decls.unwinds {
            text += " nounwind";
        }
        if !outline.may_return {
            text += " noreturn";
        }
        if let Some(reach) = program.reaches.get(place) {
            let access = |least| match (reach.reads >= least, reach.writes >= least) {
                (false, false) => "none",
                (true, false) => "read",
                (_, true) => "readwrite",
            };
            let _ = write!(
                text,
                " memory({}, argmem: {})",
                access(Touched::Anything),
                access(Touched::Arguments)
            );
        }
        text
    }

    fn metadata(&mut self, text: &mut String) {
        const FIRST_FLAG: usize = 1000;
        let level = |name| format!("!{{i32 8, !\"{name} Level\", i32 2}}");
        let mut flags = match self.options.addressing {
            Addressing::Fixed => Vec::new(),
            Addressing::Relative | Addressing::Interposable => vec![level("PIC")],
        };
        if self.program.marks_branches {
            flags.extend(
                ["branch", "return"].map(|kind| format!("!{{i32 8, !\"cf-protection-{kind}\", i32 1}}")),
            );
        }
        flags.extend(self.program.profile.iter().map(|profile| profile.flag.clone()));
        if let Some(debug) = &mut self.debug {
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
