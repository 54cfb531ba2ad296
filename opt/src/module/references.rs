//! How each symbol is used, and from that the order in which to optimize functions.
//!
//! Scans instructions in storage order, garbage included, which can only overstate a use.

use std::cmp::Reverse;
use std::ops::Index;

use ir::{Func, Inlining, Linkage, Module, Op, Sym, Value};

/// Optimization seldom shrinks a function with more instructions than this enough to inline it.
const MAX_RAW_CALLEE: usize = 400;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Where the function is in `Module::funcs`.
    pub func: Option<u32>,
    pub calls: u32,
    /// Is used other than by calling it or reading from it, or may be from outside the module.
    pub escapes: bool,
    /// Some function has its address as a constant.
    pub is_named: bool,
}

impl Usage {
    pub fn is_called_once(&self) -> bool {
        self.calls == 1 && !self.escapes
    }
}

pub struct References {
    usages: Vec<Usage>,
}

impl Index<Sym> for References {
    type Output = Usage;

    fn index(&self, sym: Sym) -> &Usage {
        &self.usages[sym.index()]
    }
}

fn is_forced(func: &Func) -> bool {
    func.attributes.inlining == Inlining::Always
}

impl References {
    /// Knows where each function is, and assumes the worst of all uses.
    pub fn unscanned(module: &Module) -> References {
        let mut usages = vec![Usage { escapes: true, ..Usage::default() }; module.decls.symbols.len()];
        (0..).zip(&module.funcs).for_each(|(index, func)| usages[func.sym.index()].func = Some(index));
        References { usages }
    }

    pub fn new(module: &Module) -> References {
        let mut references = References::unscanned(module);
        for (usage, symbol) in references.usages.iter_mut().zip(&module.decls.symbols) {
            usage.escapes = symbol.linkage != Linkage::Internal;
        }
        let in_data = module.data.iter().flat_map(|data| &data.pointers).map(|pointer| pointer.sym);
        let hooks = module.implicit_uses();
        let in_asm =
            module.funcs.iter().flat_map(|func| &func.asms).flat_map(|asm| asm.symbols.iter().copied());
        for sym in in_data.chain(hooks).chain(in_asm).chain(module.aliases.iter().map(|alias| alias.1)) {
            references.usages[sym.index()].escapes = true;
        }
        module.funcs.iter().for_each(|func| references.scan(func));
        references
    }

    fn scan(&mut self, func: &Func) {
        for (value, inst) in (0..).map(Value).zip(&func.insts) {
            let operands = func.operands(value);
            let escaping = match inst.op {
                Op::SymAddr | Op::TlsAddr => {
                    let usage = &mut self.usages[inst.sym().index()];
                    usage.is_named = true;
                    usage.escapes |= inst.op == Op::TlsAddr;
                    continue;
                }
                Op::Load if !inst.mem().is_volatile() => continue,
                Op::MemCopy => &operands[..1],
                Op::Call => match func.callee(value) {
                    Some(sym) => {
                        self.usages[sym.index()].calls += 1;
                        &operands[1..]
                    }
                    None => operands,
                },
                _ => operands,
            };
            self.escape(func, escaping);
        }
        func.edges.iter().for_each(|edge| self.escape(func, func.args(edge)));
    }

    #[inline]
    fn escape(&mut self, func: &Func, values: &[Value]) {
        for inst in values.iter().map(|&value| &func[value]).filter(|inst| inst.op == Op::SymAddr) {
            self.usages[inst.sym().index()].escapes = true;
        }
    }

    /// Groups of functions, by their place in `Module::funcs`, the largest first. Each comes after those that it
    /// might inline or that are small enough to learn from, but for one edge of each cycle.
    pub fn waves(&self, module: &Module) -> Vec<Vec<usize>> {
        self.waves_after(module, &|func| {
            func.insts.len() <= MAX_RAW_CALLEE || is_forced(func) || self[func.sym].is_called_once()
        })
    }

    /// The same for only the functions that must be inlined, and for those that name them.
    pub fn forced_waves(&self, module: &Module) -> Vec<Vec<usize>> {
        let mut waves = self.waves_after(module, &is_forced);
        waves.iter_mut().take(1).for_each(|first| first.retain(|&index| is_forced(&module.funcs[index])));
        waves
    }

    fn waves_after(&self, module: &Module, is_awaited: &dyn Fn(&Func) -> bool) -> Vec<Vec<usize>> {
        let candidates = |index: usize| {
            let funcs = module.funcs[index].named_symbols().filter_map(|sym| Some(self[sym].func? as usize));
            funcs.filter(|&index| is_awaited(&module.funcs[index]))
        };
        // A function's wave counts from 1, and is 0 while the search is still below it.
        let mut numbers: Vec<Option<usize>> = vec![None; module.funcs.len()];
        let mut stack = Vec::new();
        // A search from a large function leaves out the edge back to it, not one to a small function.
        let mut roots: Vec<usize> = (0..module.funcs.len()).collect();
        roots.sort_by_key(|&index| Reverse(module.funcs[index].insts.len()));
        for &root in &roots {
            if numbers[root].is_none() {
                numbers[root] = Some(0);
                stack.push((root, candidates(root), 0));
            }
            // Each entry has the latest wave of the callees so far.
            while let Some((index, rest, latest)) = stack.last_mut() {
                match rest.next().map(|callee| (callee, numbers[callee])) {
                    Some((_, Some(number))) => *latest = number.max(*latest),
                    Some((callee, None)) => {
                        numbers[callee] = Some(0);
                        stack.push((callee, candidates(callee), 0));
                    }
                    None => {
                        let number = *numbers[*index].insert(*latest + 1);
                        stack.pop();
                        stack.last_mut().into_iter().for_each(|caller| caller.2 = number.max(caller.2));
                    }
                }
            }
        }
        let mut waves = vec![Vec::new(); numbers.iter().flatten().copied().max().unwrap_or(0)];
        for index in roots {
            waves[numbers[index].map_or(0, |number| number - 1)].push(index);
        }
        waves
    }
}
