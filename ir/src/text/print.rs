//! Prints functions and modules. Blocks come in reverse postorder, and values are numbered as they
//! appear, so the text does not depend on the garbage that passes leave behind.

use rustc_hash::FxHashMap;

use super::{
    HOLDS, INLININGS, KINDS, LINKAGES, PROTECTORS, SWITCHES, accesses_memory, flags_of, implied_operand_type,
    implied_result_type, word_for,
};
use crate::{
    AsmOperand, AsmPlace, Block, Cfg, Conv, Data, Decls, Edge, Func, HeapBase, Inst, Lifetime, Linkage, Mem,
    Module, Op, Param, Region, Signature, Slot, Sym, Type, Value,
};

pub fn print_func(decls: &Decls, func: &Func) -> String {
    FuncPrinter::new(&mut Symbols::new(decls), func).whole()
}

/// The same with each value's and block's own index, so that a small change to the function is one to its text.
pub fn print_func_by_index(decls: &Decls, func: &Func) -> String {
    let (mut symbols, numbers) = (Symbols::new(decls), (0..func.insts.len() as u32).map(Some).collect());
    FuncPrinter { numbers, ranks_blocks: false, ..FuncPrinter::new(&mut symbols, func) }.whole()
}

/// One instruction, numbered as in `print_func`.
pub(crate) fn print_inst(decls: &Decls, func: &Func, block: Block, value: Value) -> String {
    FuncPrinter::new(&mut Symbols::new(decls), func).inst(block, value)
}

pub fn print_module(module: &Module) -> String {
    let decls = &module.decls;
    let mut symbols = Symbols::new(decls);
    let mut defined = vec![false; decls.symbols.len()];
    for sym in module.funcs.iter().map(|func| func.sym).chain(module.data.iter().map(|data| data.sym)) {
        defined[sym.index()] = true;
    }
    let mut lines = Vec::new();
    for sym in (0..defined.len()).map(Sym::new).filter(|sym| !defined[sym.index()]) {
        lines.push(format!("declare {}{}", symbols.kind_and_name(sym), symbols.linkage(sym)));
    }
    match decls.heap {
        Some(HeapBase::Fixed(address)) => lines.push(format!("heap {address}")),
        Some(HeapBase::Variable(sym)) => lines.push(format!("heap {}", symbols.name(sym))),
        None => {}
    }
    lines.extend(decls.heap_size.map(|(sym, offset)| format!("heap_size {} {offset}", symbols.name(sym))));
    lines.extend(module.data.iter().map(|data| symbols.data(data)));
    for &(alias, sym) in &module.aliases {
        lines.push(format!("alias {} = {}", symbols.name(alias), symbols.name(sym)));
    }
    for (word, hooks) in [("constructor", &module.constructors), ("destructor", &module.destructors)] {
        lines.extend(hooks.iter().map(|hook| format!("{word} {} {}", symbols.name(hook.sym), hook.priority)));
    }
    for (sym, name) in &module.sections {
        lines.push(format!("section {} {}", symbols.name(*sym), quoted(name.as_bytes())));
    }
    let head: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let funcs = module.funcs.iter().map(|func| FuncPrinter::new(&mut symbols, func).whole());
    (!head.is_empty()).then_some(head).into_iter().chain(funcs).collect::<Vec<_>>().join("\n")
}

fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => text += &format!("\\{byte:02x}"),
        }
    }
    text + "\""
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn with_addend(base: String, addend: i32) -> String {
    if addend == 0 { base } else { format!("{base}{addend:+}") }
}

/// A word with a space before it, if the condition holds.
fn flag(condition: bool, word: &str) -> String {
    if condition { format!(" {word}") } else { String::new() }
}

/// Names symbols as they are met. The second with a given name becomes `@name#1`.
struct Symbols<'a> {
    decls: &'a Decls,
    names: FxHashMap<Sym, String>,
    times_seen: FxHashMap<&'a str, u32>,
}

impl<'a> Symbols<'a> {
    fn new(decls: &'a Decls) -> Symbols<'a> {
        Symbols { decls, names: FxHashMap::default(), times_seen: FxHashMap::default() }
    }

    fn name(&mut self, sym: Sym) -> String {
        let Some(symbol) = self.decls.symbols.get(sym.index()) else { return "@?".into() };
        let make = || {
            let is_plain =
                symbol.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
            let name = if is_plain { symbol.name.clone() } else { quoted(symbol.name.as_bytes()) };
            let seen = self.times_seen.entry(&symbol.name).or_default();
            *seen += 1;
            if *seen == 1 { format!("@{name}") } else { format!("@{name}#{}", *seen - 1) }
        };
        self.names.entry(sym).or_insert_with(make).clone()
    }

    fn kind_and_name(&mut self, sym: Sym) -> String {
        format!("{} {}", word_for(&KINDS, self.decls[sym].kind).unwrap_or_default(), self.name(sym))
    }

    fn linkage(&self, sym: Sym) -> String {
        let symbol = &self.decls[sym];
        let word = word_for(&LINKAGES, symbol.linkage).unwrap_or_default();
        flag(symbol.linkage != Linkage::Export, word)
            + &flag(symbol.hidden, "hidden")
            + &flag(symbol.is_indirect, "indirect")
    }

    fn data(&mut self, data: &Data) -> String {
        let (name, linkage) = (self.kind_and_name(data.sym), self.linkage(data.sym));
        let mut line = format!("{name}{linkage} size {} align {}", data.size, data.align);
        line += &flag(data.writable, "writable");
        if !data.bytes.is_empty() {
            line += &format!(" = {}", quoted(&data.bytes));
        }
        for pointer in &data.pointers {
            line += &format!(", {}: {}", pointer.offset, with_addend(self.name(pointer.sym), pointer.addend));
        }
        line
    }
}

fn describe_slot(&Slot { size, align, holds, lifetime }: &Slot) -> String {
    let (holds, Lifetime { layer, start, end }) = (word_for(&HOLDS, holds), lifetime);
    let range = flag(lifetime != Lifetime::WHOLE, &format!("layer {layer} from {start} to {end}"));
    format!("size {size} align {align}{}{range}", flag(holds.is_some(), holds.unwrap_or_default()))
}

struct FuncPrinter<'a, 'b> {
    symbols: &'b mut Symbols<'a>,
    decls: &'a Decls,
    func: &'b Func,
    cfg: Cfg,
    numbers: Vec<Option<u32>>,
    ranks_blocks: bool,
}

impl<'a, 'b> FuncPrinter<'a, 'b> {
    fn new(symbols: &'b mut Symbols<'a>, func: &'b Func) -> Self {
        let mut cfg = Cfg::default();
        cfg.compute(func);
        let mut numbers = vec![None; func.insts.len()];
        let values = cfg.order.iter().flat_map(|&block| func.params(block).iter().chain(func.body(block)));
        for (number, value) in (0..).zip(values.filter(|&&value| func.ty(value) != Type::Void)) {
            numbers[value.index()] = Some(number);
        }
        FuncPrinter { decls: symbols.decls, symbols, func, cfg, numbers, ranks_blocks: true }
    }

    fn whole(&mut self) -> String {
        let func = self.func;
        let mut text = self.header();
        for (number, slot) in func.slots.iter().enumerate() {
            text += &format!("    slot ${number} {}\n", describe_slot(slot));
        }
        for block in self.cfg.order.clone() {
            text += &self.label(block);
            for &value in func.body(block) {
                text += &format!("    {}\n", self.inst(block, value));
            }
        }
        text + "}\n"
    }

    fn header(&mut self) -> String {
        let Func { sym, sig, mut attributes, .. } = *self.func;
        let sig = &self.decls[sig];
        let params = self.func.params(Block::ENTRY).iter().zip(&sig.params).map(|(&value, param)| {
            let ty = passing(param).unwrap_or_else(|| self.func.ty(value).name().into());
            let flags =
                flags_of(Op::Param).iter().map(|(bit, word)| flag(self.func[value].aux & bit != 0, word));
            format!("{}: {ty}{}", self.name(value), flags.collect::<String>())
        });
        let rest = signature(sig, params.collect());
        let inlining = word_for(&INLININGS, attributes.inlining);
        let protector = word_for(&PROTECTORS, attributes.protector);
        let flags = [
            self.symbols.linkage(sym),
            flag(sig.conv == Conv::Instance, "instance"),
            flag(inlining.is_some(), inlining.unwrap_or_default()),
            flag(attributes.align != 0, &format!("align {}", attributes.align)),
            flag(attributes.extensions.0 != 0, &format!("extensions {}", attributes.extensions.0)),
            attributes.calls.map_or(String::new(), |calls| format!(" calls {calls}")),
            flag(protector.is_some(), protector.unwrap_or_default()),
            SWITCHES.iter().map(|(switch, word)| flag(*switch(&mut attributes), word)).collect(),
        ];
        format!("func {}{rest}{} {{\n", self.symbols.name(sym), flags.concat())
    }

    fn label(&self, block: Block) -> String {
        let params = if block == Block::ENTRY { &[] } else { self.func.params(block) };
        let params =
            params.iter().map(|&value| format!("{}: {}", self.name(value), self.func.ty(value).name()));
        format!("{}{}:\n", self.block_with(block, params.collect()), flag(self.func[block].cold, "cold"))
    }

    fn block_with(&self, block: Block, items: Vec<String>) -> String {
        let rank = if self.ranks_blocks { self.cfg.rank(block) } else { block.0 };
        if items.is_empty() { format!("b{rank}") } else { format!("b{rank}({})", joined(items)) }
    }

    fn name(&self, value: Value) -> String {
        match self.numbers.get(value.index()) {
            Some(Some(number)) => format!("v{number}"),
            _ => format!("unlisted{}", value.0),
        }
    }

    fn operand(&mut self, value: Value, implied: Type) -> String {
        let Some(inst) = self.func.insts.get(value.index()) else { return self.name(value) };
        let (single, double) = (f32::from_bits(inst.bits() as u32), f64::from_bits(inst.bits()));
        let number = match inst.op {
            Op::SymAddr => return with_addend(self.symbols.name(inst.sym()), inst.addend()),
            Op::SlotAddr => return with_addend(format!("${}", inst.slot().0), inst.addend()),
            Op::Wide => format!("{:#x}", self.func.wide[inst.args[0].index()]),
            Op::Const if inst.ty.is_int() => inst.signed().to_string(),
            Op::Const if inst.ty == Type::F32 && single.is_finite() => format!("{single:?}"),
            Op::Const if inst.ty == Type::F64 && double.is_finite() => format!("{double:?}"),
            Op::Const => format!("{:#x}", inst.bits()),
            _ => return self.name(value),
        };
        if inst.ty == implied { number } else { format!("{number}:{}", inst.ty.name()) }
    }

    fn inst(&mut self, block: Block, value: Value) -> String {
        let inst = &self.func[value];
        let mut text = String::new();
        if inst.ty != Type::Void {
            text = self.name(value);
            if inst.op != Op::Call && inst.ty != implied_result_type(self.func, self.pointer(), inst) {
                text += &format!(": {}", inst.ty.name());
            }
            text += " = ";
        }
        text += inst.op.name();
        for modifier in modifiers(self.decls, inst).iter().filter(|word| !word.is_empty()) {
            text += &format!(".{modifier}");
        }
        let mut items = self.operands(value);
        if inst.op.kind() == crate::Kind::Terminator {
            items.extend(self.func.out_edges(block).iter().map(|edge| self.edge(edge)));
        }
        if inst.op == Op::Switch {
            items.push(format!("[{}]", joined(self.func.table(inst).iter().map(u32::to_string))));
        }
        if items.is_empty() { text } else { format!("{text} {}", joined(items)) }
    }

    fn pointer(&self) -> Type {
        self.decls.target.pointer()
    }

    fn operands(&mut self, value: Value) -> Vec<String> {
        let (func, pointer) = (self.func, self.pointer());
        let (inst, results) = (&func[value], &self.decls[func.sig].results);
        let implied = |nth| match inst.op {
            Op::Return => results.get(nth).copied().unwrap_or(Type::Void),
            Op::Call | Op::TailCall | Op::Asm => Type::I32,
            _ => implied_operand_type(func, pointer, inst, nth),
        };
        let operands = func.operands(value).iter().enumerate();
        let mut items: Vec<_> = operands.map(|(nth, &operand)| self.operand(operand, implied(nth))).collect();
        match inst.op {
            Op::Load | Op::Store if inst.offset() != 0 => {
                items[0] = format!("[{} + {}]", items[0], inst.offset())
            }
            op if accesses_memory(op) => items[0] = format!("[{}]", items[0]),
            Op::MemCopy | Op::MemZero | Op::GetLane | Op::SetLane | Op::Half => {
                items.push(inst.args[2].0.to_string())
            }
            // Its call may have no name, and is the one just before.
            Op::Threw => items.clear(),
            Op::Result => items.push(inst.args[1].0.to_string()),
            op if op.is_machine() => items.push(quoted(func.templates[usize::from(inst.aux)].as_bytes())),
            Op::TlsAddr => items.push(self.symbols.name(inst.sym())),
            Op::Call | Op::TailCall => {
                let (callee, sig) = (items.remove(0), &self.decls[inst.sig()]);
                for (item, prefix) in items.iter_mut().zip(sig.params.iter().map(passing)) {
                    *item = prefix.map_or_else(String::new, |prefix| prefix + " ") + item;
                }
                return vec![callee + &signature(sig, items)];
            }
            Op::Asm => {
                let asm = &func.asms[inst.args[2].index()];
                let (template, location) = (quoted(asm.template.as_bytes()), quoted(asm.location.as_bytes()));
                let operands = joined(asm.operands.iter().map(asm_operand));
                let clobbers = joined(asm.clobbers.iter().map(|name| quoted(name.as_bytes())));
                return vec![format!("{template} ({operands}) ({clobbers}) {location} ({})", joined(items))];
            }
            _ => {}
        }
        items
    }

    fn edge(&mut self, edge: &Edge) -> String {
        let func = self.func;
        let implied = |nth| func.params(edge.to).get(nth).map_or(Type::Void, |&param| func.ty(param));
        let args = func.args(edge).iter().enumerate().map(|(nth, &arg)| self.operand(arg, implied(nth)));
        let args = args.collect();
        self.block_with(edge.to, args) + &flag(edge.weight > 0, &format!("weight {}", edge.weight))
    }
}

fn passing(param: &Param) -> Option<String> {
    match param {
        Param::Value(_) => None,
        Param::Copied { size, align } => Some(format!("copied({size}, {align})")),
        Param::ResultAddress => Some("result_address".into()),
    }
}

fn signature(sig: &Signature, mut params: Vec<String>) -> String {
    if let Some(named) = sig.variadic {
        params.insert(params.len().min(named as usize), "...".into());
    }
    let results = joined(sig.results.iter().map(|ty| ty.name().into()));
    format!("({}){}", joined(params), flag(!results.is_empty(), &format!("-> {results}")))
}

fn asm_operand(operand: &AsmOperand) -> String {
    let place = match &operand.place {
        AsmPlace::Register => "register".into(),
        AsmPlace::Named(name) => format!("named {}", quoted(name.as_bytes())),
        AsmPlace::Memory => "memory".into(),
        AsmPlace::Immediate => "immediate".into(),
        AsmPlace::Same(other) => format!("same {other}"),
    };
    let flags = [(operand.reads, "reads"), (operand.writes, "writes"), (operand.is_float, "float")];
    format!("{place} {}{}", operand.bytes, flags.map(|(holds, word)| flag(holds, word)).concat())
}

/// The words after the operation's name. Empty ones are left out.
fn modifiers(decls: &Decls, inst: &Inst) -> Vec<String> {
    let word = match inst.op {
        Op::AtomicRmw => return [vec![inst.rmw().name().into()], mem_modifiers(inst.mem())].concat(),
        op if accesses_memory(op) => return mem_modifiers(inst.mem()),
        Op::Pinned => {
            let inner = inst.unpinned();
            return [vec![inner.op.name().into()], modifiers(decls, &inner)].concat();
        }
        Op::Cmp => inst.cond().name(),
        Op::FCmp => inst.float_cond().name(),
        Op::Trap | Op::TrapIf => inst.trap().name(),
        Op::Splat | Op::GetLane | Op::SetLane | Op::LoadWhere | Op::StoreWhere => inst.lanes().name(),
        Op::Vector1 | Op::Vector2 | Op::Vector3 => {
            return vec![inst.vector_op().name().into(), inst.lanes().name().into()];
        }
        op => {
            let flags = flags_of(op).iter().filter(|(flag, _)| inst.aux & flag != 0);
            let conv = (op.is_call() && decls[inst.sig()].conv == Conv::Instance).then_some("instance");
            return conv.into_iter().chain(flags.map(|&(_, word)| word)).map(String::from).collect();
        }
    };
    vec![word.into()]
}

fn mem_modifiers(mem: Mem) -> Vec<String> {
    let region = match mem.region() {
        Region::ANY => String::new(),
        Region::HEAP => "heap".into(),
        Region::CONSTANT => "constant".into(),
        Region(number) => format!("r{number}"),
    };
    let word = |holds: bool, word: &str| if holds { word } else { "" }.to_owned();
    vec![
        mem.width().name().into(),
        region,
        word(mem.is_volatile(), "volatile"),
        word(mem.is_pointer(), "pointer"),
    ]
}
