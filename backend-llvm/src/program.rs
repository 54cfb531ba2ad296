//! What is settled once for a whole module, before its parts are printed.

use ir::{Arch, Block, Conv, Func, Inlining, Linkage, Module, Op, Reach, SigId, Sym, Symbol, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::{self, Common};
use crate::outline::{self, Heat, Outline};
use crate::pointers::{self, Pointers, Prototype};
use crate::split::Split;
use crate::{Options, Printed, module, profile};

pub struct Program<'a> {
    pub(crate) module: &'a Module,
    pub(crate) options: &'a Options,
    /// These three are by function. The last may be empty.
    pub(crate) pointers: Vec<Pointers>,
    pub(crate) outlines: Vec<Outline>,
    pub(crate) reaches: &'a [Reach],
    /// Each function's place in the module.
    places: FxHashMap<Sym, usize>,
    /// The size and alignment of each variable that nothing can replace.
    pub(crate) extents: FxHashMap<Sym, (u64, u32)>,
    /// By symbol, where it is settled.
    pub(crate) prototypes: Vec<Option<Prototype>>,
    /// The definitions of which LLVM assumes the default floating-point environment, if any function is strict.
    pub(crate) lax: FxHashSet<Sym>,
    /// The thread-locals that are at a fixed distance from the thread pointer.
    pub(crate) in_static_block: FxHashSet<Sym>,
    pub(crate) tail_signatures: FxHashSet<SigId>,
    pub(crate) keeps_frames: bool,
    /// LLVM marks the targets of indirect branches in all of a module, or in none of it.
    pub(crate) marks_branches: bool,
    /// The end of each chain of aliases that is no cycle.
    pub(crate) definitions: FxHashMap<Sym, Sym>,
    pub(crate) sections: FxHashMap<Sym, &'a str>,
    /// The unit of the source that declares each variable.
    pub(crate) units: FxHashMap<Sym, u32>,
    pub(crate) profile: Option<profile::Summary>,
    pub(crate) split: Split,
    pub(crate) names: Common<'a>,
}

/// Whether an alias can be neither replaced nor seen, so that its definition may stand for it.
pub fn is_only_a_name(alias: &Symbol) -> bool {
    alias.linkage == Linkage::Internal && !alias.is_indirect
}

fn contains(func: &Func, op: Op) -> bool {
    func.order.iter().any(|&value| func[value].op == op)
}

/// The signatures on both sides of the function's tail calls.
fn tail_signatures(func: &Func) -> impl Iterator<Item = SigId> {
    let calls = func.order.iter().map(|&value| &func[value]).filter(|inst| inst.op == Op::TailCall);
    calls.flat_map(|call| [func.sig, call.sig()])
}

fn definitions(aliases: &[(Sym, Sym)]) -> FxHashMap<Sym, Sym> {
    let targets: FxHashMap<_, _> = aliases.iter().copied().collect();
    let definition = |alias| {
        let chain = std::iter::successors(Some(alias), |sym| targets.get(sym).copied());
        chain.take(targets.len() + 1).last().filter(|end| !targets.contains_key(end))
    };
    targets.keys().filter_map(|&alias| Some((alias, definition(alias)?))).collect()
}

impl<'a> Program<'a> {
    /// `reaches` tells of each of the module's functions, or of none.
    pub fn new(module: &'a Module, reaches: &'a [Reach], options: &'a Options) -> Program<'a> {
        let mut program = Program::unsplit(module, reaches, options);
        program.outlines = outline::of_all(&program);
        let meant = |sym| program.definitions.get(&sym).copied().unwrap_or(sym);
        program.split = match options.part_size {
            Some(size) => Split::new(module, &program.outlines, &meant, size, options.inlines),
            None => Split::whole(module, &program.outlines),
        };
        program.names = names::common(module, &program.split.shared);
        program
    }

    fn unsplit(module: &'a Module, reaches: &'a [Reach], options: &'a Options) -> Program<'a> {
        let Module { decls, funcs, .. } = module;
        let (pointers, prototypes) = pointers::find(module);
        let walks_frames = |func: &Func| func.attributes.keeps_frame || contains(func, Op::FrameAddress);
        let has_strict = funcs.iter().any(|func| func.attributes.strict_float);
        let is_lax = |Func { attributes, .. }: &&Func| {
            has_strict && !attributes.strict_float && attributes.inlining != Inlining::Always
        };
        let variables = module.data.iter().filter(|data| decls[data.sym].linkage.is_final());
        let globals =
            decls.units.iter().zip(0..).flat_map(|(it, nth)| it.globals.iter().map(move |it| (it.sym, nth)));
        Program {
            module,
            options,
            reaches,
            places: funcs.iter().enumerate().map(|(at, func)| (func.sym, at)).collect(),
            extents: variables.map(|data| (data.sym, (data.size, data.align.max(1)))).collect(),
            prototypes,
            lax: funcs.iter().filter(is_lax).map(|func| func.sym).collect(),
            in_static_block: (funcs.iter().flat_map(|func| &func.insts))
                .filter(|inst| inst.op == Op::TlsAddr && inst.aux & ir::STATIC_BLOCK != 0)
                .map(|inst| inst.sym())
                .collect(),
            tail_signatures: funcs.iter().flat_map(tail_signatures).collect(),
            keeps_frames: decls.target != Target::X86_64Linux || funcs.iter().any(walks_frames),
            marks_branches: decls.target.arch() == Arch::X86_64
                && funcs.iter().any(|func| func.attributes.marks_branches),
            definitions: definitions(&module.aliases),
            sections: module.sections.iter().map(|(sym, name)| (*sym, name.as_str())).collect(),
            units: globals.collect(),
            profile: profile::summary(module, &pointers),
            pointers,
            outlines: Vec::new(),
            split: Split::whole(module, &[]),
            names: Common::default(),
        }
    }

    /// About how many instructions each part has.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.split.parts.iter().map(|part| part.size as usize)
    }

    pub fn print(&self, part: usize) -> Result<Printed, String> {
        module::print(self, &self.split.parts[part])
    }

    pub(crate) fn resolve(&self, sym: Sym) -> Sym {
        self.definitions.get(&sym).copied().filter(|_| is_only_a_name(&self.module.decls[sym])).unwrap_or(sym)
    }

    /// The place of a function that the module defines, and that nothing can replace.
    pub(crate) fn final_place(&self, sym: Sym) -> Option<usize> {
        self.places.get(&sym).copied().filter(|_| self.module.decls[sym].linkage.is_final())
    }

    /// A backtrace and an exception end at the function that entered lifted code.
    pub(crate) fn enters_instance(&self, func: &Func) -> bool {
        let in_instance = |sig: SigId| self.module.decls[sig].conv == Conv::Instance;
        !in_instance(func.sig)
            && func.order.iter().any(|&it| func[it].op == Op::Call && in_instance(func[it].sig()))
    }

    /// Whether LLVM must not inline it.
    pub(crate) fn stays_apart(&self, func: &Func) -> bool {
        func.attributes.naked
            || self.enters_instance(func)
            || func.attributes.keeps_frame && self.options.exact_backtraces
            || func.attributes.inlining == Inlining::Never
            || contains(func, Op::FrameAddress) && func.attributes.inlining != Inlining::Always
    }

    pub(crate) fn heat(&self, caller: &Func, block: Block, callee: &Func) -> Heat {
        match (&self.profile, caller.attributes.calls, callee.attributes.calls) {
            _ if caller[block].cold => Heat::Cold,
            (_, Some(0), _) | (_, _, Some(0)) => Heat::Cold,
            (Some(profile), _, Some(calls)) if calls >= profile.least_hot => Heat::Hot,
            _ => Heat::Usual,
        }
    }
}
