//! Parses a function. Labels are read first, so an edge may lead to a later block, but every other
//! value must be defined above its uses.

use rustc_hash::FxHashMap;

use super::lex::{Result, split_addend};
use super::parse::Parser;
use super::{
    HOLDS, INLININGS, PROTECTORS, SWITCHES, accesses_memory, flags_of, implied_operand_type,
    implied_result_type, item_for,
};
use crate::{
    AsmOperand, AsmPlace, Block, Cond, Conv, Edge, FloatCond, Func, InlineAsm, Inst, Kind, Lanes, Lifetime,
    Mem, Op, Param, Region, Rmw, Signature, Slot, Span, SymbolKind, Trap, Type, Value, VectorOp, Width,
};

/// Starts after the word `func`.
pub fn parse_func(outer: &mut Parser) -> Result<Func> {
    let pointer = outer.module.decls.target.pointer();
    let (values, blocks) = (FxHashMap::default(), FxHashMap::default());
    let mut parser = FuncParser { outer, pointer, func: Func::default(), values, blocks };
    let params = parser.header()?;
    let start = parser.outer.tokens;
    parser.declare_blocks(&params)?;
    parser.outer.tokens = start;
    parser.body()?;
    Ok(parser.func)
}

struct FuncParser<'a, 'b> {
    outer: &'b mut Parser<'a>,
    pointer: Type,
    func: Func,
    values: FxHashMap<&'a str, Value>,
    blocks: FxHashMap<&'a str, Block>,
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

impl<'a> FuncParser<'a, '_> {
    fn header(&mut self) -> Result<Vec<Value>> {
        self.func.sym = self.outer.symbol()?;
        let mut params = Vec::new();
        let mut sig = self.signature(|this| {
            let name = this.new_name()?;
            this.outer.tokens.expect(":")?;
            let param = this.passing()?.map_or_else(|| this.outer.tokens.ty().map(Param::Value), Ok)?;
            let flags = flags_of(Op::Param).iter().filter(|(_, word)| this.outer.tokens.eat(word));
            let (flags, ty) = (flags.map(|(flag, _)| flag).sum(), param.ty(this.outer.module.decls.target));
            params.push(this.func.edit().add(Inst::param(ty, Block::ENTRY).with_aux(flags)));
            this.values.insert(name, params[params.len() - 1]);
            Ok(param)
        })?;
        self.outer.linkage(self.func.sym, SymbolKind::Func);
        loop {
            match self.outer.tokens.take() {
                "{" => break,
                "instance" => sig.conv = Conv::Instance,
                "extensions" => self.func.attributes.extensions.0 = self.outer.tokens.number()?,
                "calls" => self.func.attributes.calls = Some(self.outer.tokens.number()?),
                "align" => self.func.attributes.align = self.outer.tokens.number()?,
                word if let Some(switch) = item_for(&SWITCHES, word) => {
                    *switch(&mut self.func.attributes) = true
                }
                word if let Some(protector) = item_for(&PROTECTORS, word) => {
                    self.func.attributes.protector = protector
                }
                word => match item_for(&INLININGS, word) {
                    Some(inlining) => self.func.attributes.inlining = inlining,
                    None => return Err(self.outer.tokens.error("expected an attribute or `{`")),
                },
            }
        }
        self.func.sig = self.outer.module.decls.intern_sig(&sig);
        Ok(params)
    }

    /// A list in parentheses.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self, usize) -> Result<T>) -> Result<Vec<T>> {
        self.outer.tokens.expect("(")?;
        let mut items = Vec::new();
        while self.outer.tokens.list_goes_on(items.is_empty(), ")")? {
            items.push(item(self, items.len())?);
        }
        Ok(items)
    }

    fn signature(&mut self, mut param: impl FnMut(&mut Self) -> Result<Param>) -> Result<Signature> {
        let mut sig = Signature::default();
        self.list(|this, nth| {
            if sig.variadic.is_none() && this.outer.tokens.eat("...") {
                sig.variadic = Some(nth as u32);
            } else {
                sig.params.push(param(this)?);
            }
            Ok(())
        })?;
        while self.outer.tokens.eat(if sig.results.is_empty() { "->" } else { "," }) {
            sig.results.push(self.outer.tokens.ty()?);
        }
        Ok(sig)
    }

    fn passing(&mut self) -> Result<Option<Param>> {
        let tokens = &mut self.outer.tokens;
        if tokens.eat("result_address") {
            return Ok(Some(Param::ResultAddress));
        }
        if !tokens.eat("copied") {
            return Ok(None);
        }
        let param = Param::Copied { size: tokens.number_after("(")?, align: tokens.number_after(",")? };
        tokens.expect(")")?;
        Ok(Some(param))
    }

    fn new_name(&mut self) -> Result<&'a str> {
        let name = self.outer.tokens.take_as("a name", |word| is_name(word).then_some(word))?;
        if self.values.contains_key(name) {
            return Err(self.outer.tokens.error(format!("`{name}` is defined twice")));
        }
        Ok(name)
    }

    /// A label is a line that ends with a colon.
    fn at_label(&self) -> bool {
        let (mut tokens, mut last) = (self.outer.tokens, "");
        while !tokens.at_line_end() {
            last = tokens.take();
        }
        last == ":"
    }

    fn skip_line(&mut self) {
        while !matches!(self.outer.tokens.take(), "\n" | "") {}
    }

    fn declare_blocks(&mut self, entry_params: &[Value]) -> Result<()> {
        while !matches!(self.outer.tokens.peek(), "}" | "") {
            if self.at_label() {
                let (name, block) = (self.outer.tokens.take(), self.func.edit().add_block());
                if self.blocks.insert(name, block).is_some() {
                    return Err(self.outer.tokens.error(format!("the block `{name}` is defined twice")));
                }
                let params = match block {
                    Block::ENTRY => entry_params.to_vec(),
                    _ if self.outer.tokens.peek() == "(" => self.list(|this, _| this.block_param(block))?,
                    _ => Vec::new(),
                };
                self.func.block_mut(block).params = self.func.edit().add_list(&params);
                self.func.block_mut(block).cold = self.outer.tokens.eat("cold");
                self.outer.tokens.expect(":")?;
            }
            self.skip_line();
        }
        Ok(())
    }

    fn block_param(&mut self, block: Block) -> Result<Value> {
        let name = self.new_name()?;
        self.outer.tokens.expect(":")?;
        let value = self.func.edit().add(Inst::param(self.outer.tokens.ty()?, block));
        self.values.insert(name, value);
        Ok(value)
    }

    fn body(&mut self) -> Result<()> {
        self.outer.tokens.skip_blank_lines();
        while self.outer.tokens.eat("slot") {
            let tokens = &mut self.outer.tokens;
            tokens.expect(&format!("${}", self.func.slots.len()))?;
            let mut slot = Slot::new(tokens.number_after("size")?, tokens.number_after("align")?);
            if let Some(&(holds, _)) = HOLDS.iter().find(|(_, word)| tokens.eat(word)) {
                slot.holds = holds;
            }
            if tokens.eat("layer") {
                let (layer, start) = (tokens.number()?, tokens.number_after("from")?);
                slot.lifetime = Lifetime { layer, start, end: tokens.number_after("to")? };
            }
            self.func.push_slot(slot);
            tokens.skip_blank_lines();
        }
        loop {
            let is_label = self.at_label();
            let block = self
                .outer
                .tokens
                .take_as("a label", |name| self.blocks.get(name).copied().filter(|_| is_label))?;
            self.skip_line();
            let (first_inst, first_edge) = (self.func.order.len(), self.func.edges.len());
            while self.statement()?.kind() != Kind::Terminator {}
            self.func.block_mut(block).insts = Span::new(first_inst, self.func.order.len());
            self.func.block_mut(block).edges = Span::new(first_edge, self.func.edges.len());
            self.outer.tokens.skip_blank_lines();
            if self.outer.tokens.eat("}") {
                return Ok(());
            }
        }
    }

    fn statement(&mut self) -> Result<Op> {
        self.outer.tokens.skip_blank_lines();
        let mut ahead = self.outer.tokens;
        if ahead.take() == "}" || self.at_label() {
            return Err(ahead.error("the block above has no terminator"));
        }
        let (mut name, mut ty) = (None, None);
        if matches!(ahead.take(), "=" | ":") {
            name = Some(self.new_name()?);
            ty = self.outer.tokens.eat(":").then(|| self.outer.tokens.ty()).transpose()?;
            self.outer.tokens.expect("=")?;
        }
        let (mut inst, conv) = self.outer.tokens.take_as("an operation", operation)?;
        if name.is_some() && inst.op.kind() == Kind::Terminator {
            return Err(self.outer.tokens.error("a terminator has no result"));
        }
        self.operands(&mut inst, conv)?;
        if inst.op.kind() == Kind::Terminator {
            self.edges(&mut inst)?;
        }
        self.outer.tokens.end_line()?;
        if name.is_some() && inst.op != Op::Call {
            inst.ty = ty.unwrap_or_else(|| implied_result_type(&self.func, self.pointer, &inst));
        }
        let value = self.func.edit().add(inst);
        self.func.order.push(value);
        self.values.extend(name.map(|name| (name, value)));
        Ok(inst.op)
    }

    fn operands(&mut self, inst: &mut Inst, conv: Conv) -> Result<()> {
        let list = match inst.op {
            Op::Call | Op::TailCall => self.call(inst, conv)?,
            Op::Asm => self.asm(inst)?,
            Op::Return => self.results()?,
            Op::Threw => {
                let call = self.func.order.iter().rfind(|&&value| self.func[value].op != Op::Result);
                inst.args[0] = call.copied().unwrap_or(Value(0));
                return Ok(());
            }
            _ => return self.fixed_operands(inst),
        };
        let list = self.func.edit().add_list(&list);
        (inst.args[0].0, inst.args[1].0) = (list.start, list.len);
        Ok(())
    }

    fn fixed_operands(&mut self, inst: &mut Inst) -> Result<()> {
        for nth in 0..inst.op.arity() as usize {
            let is_address = nth == 0 && accesses_memory(inst.op);
            if is_address || nth > 0 {
                self.outer.tokens.expect(if is_address { "[" } else { "," })?;
            }
            inst.args[nth] = self.operand(implied_operand_type(&self.func, self.pointer, inst, nth))?;
            if is_address {
                if matches!(inst.op, Op::Load | Op::Store) && self.outer.tokens.eat("+") {
                    inst.args[2].0 = self.outer.tokens.number::<i64>()? as u32;
                }
                self.outer.tokens.expect("]")?;
            }
        }
        match inst.op {
            Op::MemCopy | Op::MemZero | Op::GetLane | Op::SetLane | Op::Half => {
                inst.args[2].0 = self.outer.tokens.number_after(",")?
            }
            Op::Result => inst.args[1].0 = self.outer.tokens.number_after(",")?,
            op if op.is_machine() => {
                self.outer.tokens.expect(",")?;
                inst.aux = self.func.template_number(&self.outer.tokens.string()?);
            }
            Op::TlsAddr => inst.args[0].0 = self.outer.symbol()?.0,
            _ => {}
        }
        Ok(())
    }

    fn results(&mut self) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for ty in self.outer.module.decls[self.func.sig].results.clone() {
            if !values.is_empty() {
                self.outer.tokens.expect(",")?;
            }
            values.push(self.operand(ty)?);
        }
        Ok(values)
    }

    fn call(&mut self, inst: &mut Inst, conv: Conv) -> Result<Vec<Value>> {
        let mut list = vec![self.operand(Type::I32)?];
        let sig = self.signature(|this| {
            let (passing, value) = (this.passing()?, this.operand(Type::I32)?);
            list.push(value);
            Ok(passing.unwrap_or(Param::Value(this.func.ty(value))))
        })?;
        inst.ty = sig.results.first().copied().filter(|_| inst.op == Op::Call).unwrap_or(Type::Void);
        inst.args[2].0 = self.outer.module.decls.intern_sig(&Signature { conv, ..sig }).0;
        Ok(list)
    }

    fn asm(&mut self, inst: &mut Inst) -> Result<Vec<Value>> {
        let asm = InlineAsm {
            template: self.outer.tokens.string()?,
            operands: self.list(|this, _| this.asm_operand())?,
            clobbers: self.list(|this, _| this.outer.tokens.string())?,
            symbols: Vec::new(),
            location: self.outer.tokens.string()?,
        };
        inst.args[2] = Value::new(self.func.asms.len());
        self.func.asms.push(asm);
        self.list(|this, _| this.operand(Type::I32))
    }

    fn asm_operand(&mut self) -> Result<AsmOperand> {
        let tokens = &mut self.outer.tokens;
        let place = match tokens.take() {
            "register" => AsmPlace::Register,
            "named" => AsmPlace::Named(tokens.string()?),
            "memory" => AsmPlace::Memory,
            "immediate" => AsmPlace::Immediate,
            "same" => AsmPlace::Same(tokens.number()?),
            _ => return Err(tokens.error("expected the place of an operand")),
        };
        Ok(AsmOperand {
            place,
            bytes: tokens.number()?,
            reads: tokens.eat("reads"),
            writes: tokens.eat("writes"),
            is_float: tokens.eat("float"),
        })
    }

    fn edges(&mut self, inst: &mut Inst) -> Result<()> {
        if inst.op == Op::Jump {
            return self.edge();
        }
        while self.outer.tokens.eat(",") {
            if inst.op == Op::Switch && self.outer.tokens.eat("[") {
                let start = self.func.tables.len();
                while self.outer.tokens.list_goes_on(self.func.tables.len() == start, "]")? {
                    self.func.tables.push(self.outer.tokens.number()?);
                }
                let table = Span::new(start, self.func.tables.len());
                (inst.args[1].0, inst.args[2].0) = (table.start, table.len);
                break;
            }
            self.edge()?;
        }
        Ok(())
    }

    fn edge(&mut self) -> Result<()> {
        let to = self.outer.tokens.take_as("a block", |name| self.blocks.get(name).copied())?;
        let mut args = Vec::new();
        if self.outer.tokens.peek() == "(" {
            args = self.list(|this, nth| {
                this.operand(this.func.params(to).get(nth).map_or(Type::I32, |&param| this.func.ty(param)))
            })?;
        }
        let args = self.func.edit().add_list(&args);
        let weight = if self.outer.tokens.eat("weight") { self.outer.tokens.number()? } else { 0 };
        self.func.edges.push(Edge { to, args, weight });
        Ok(())
    }

    fn operand(&mut self, implied: Type) -> Result<Value> {
        let (tokens, func) = (&mut self.outer.tokens, &mut self.func);
        let word = tokens.peek();
        if is_name(word) {
            return tokens.take_as("a value defined above", |name| self.values.get(name).copied());
        }
        if word.starts_with('@') {
            let (sym, addend) = self.outer.address()?;
            return Ok(func.intern(Inst::new(Op::SymAddr, self.pointer, 0, [sym.0, addend as u32, 0])));
        }
        if word.starts_with('$') {
            return tokens.take_as("a slot", |word| {
                let (number, addend) = split_addend(&word[1..])?;
                let slot = number.parse().ok().filter(|&slot| slot < func.slots.len() as u32)?;
                Some(func.intern(Inst::new(Op::SlotAddr, self.pointer, 0, [slot, addend as u32, 0])))
            });
        }
        let mut at_number = *tokens;
        tokens.take();
        let ty = if tokens.eat(":") { tokens.ty()? } else { implied };
        let bits = at_number.take_as(&format!("an {} value", ty.name()), |word| number_bits(word, ty))?;
        Ok(if ty.bytes() > 8 { func.wide_constant(ty, bits) } else { func.constant(ty, bits as u64) })
    }
}

/// A hexadecimal number gives the bits themselves.
fn number_bits(word: &str, ty: Type) -> Option<u128> {
    match (word.strip_prefix("0x"), ty) {
        (Some(digits), _) => u128::from_str_radix(digits, 16).ok(),
        (_, Type::F32) => Some(word.parse::<f32>().ok()?.to_bits().into()),
        (_, Type::F64) => Some(word.parse::<f64>().ok()?.to_bits().into()),
        _ => word.parse::<i128>().ok().filter(|_| ty.is_int()).map(|number| number as u128),
    }
}

/// Reads an operation's name with its modifiers, such as `load.u8.heap`.
fn operation(word: &str) -> Option<(Inst, Conv)> {
    if let Some(inner) = word.strip_prefix("pinned.").filter(|inner| !inner.starts_with("pinned")) {
        let (inst, conv) = operation(inner).filter(|(inst, _)| inst.uses_float_environment())?;
        return Some((inst.pinned(), conv));
    }
    let mut parts = word.split('.');
    let name = parts.next()?;
    let op =
        *Op::ALL.iter().find(|op| op.name() == name && op.kind() != Kind::Floating && **op != Op::Pinned)?;
    let (mut inst, mut conv) = (Inst::nullary(op, Type::Void), Conv::C);
    for part in parts {
        fn number<T: Copy>(all: &[T], name: fn(T) -> &'static str, part: &str) -> Option<u16> {
            all.iter().position(|&item| name(item) == part).map(|at| at as u16)
        }
        match (op, part) {
            _ if let Some(flag) = item_for(flags_of(op), part) => inst.aux |= flag,
            (Op::Call | Op::TailCall, "instance") => conv = Conv::Instance,
            (Op::Splat | Op::GetLane | Op::SetLane | Op::LoadWhere | Op::StoreWhere, _) => {
                inst.aux = number(Lanes::ALL, Lanes::name, part)?
            }
            (Op::Vector1 | Op::Vector2 | Op::Vector3, _) => {
                match Lanes::ALL.iter().find(|lanes| lanes.name() == part) {
                    Some(&lanes) => inst.aux = inst.vector_op().aux(lanes),
                    None => inst.aux = VectorOp::ALL.iter().find(|op| op.name() == part)?.aux(inst.lanes()),
                }
            }
            (Op::Cmp, _) => inst.aux = number(Cond::ALL, Cond::name, part)?,
            (Op::FCmp, _) => inst.aux = number(FloatCond::ALL, FloatCond::name, part)?,
            (Op::Trap | Op::TrapIf, _) => inst.aux = number(Trap::ALL, Trap::name, part)?,
            (Op::AtomicRmw, "add" | "exchange") => inst.args[2].0 = number(Rmw::ALL, Rmw::name, part)?.into(),
            _ if accesses_memory(op) => inst.aux = modified(inst.mem(), part)?.0,
            _ => return None,
        }
    }
    Some((inst, conv))
}

fn modified(mem: Mem, word: &str) -> Option<Mem> {
    if let Some(&width) = Width::ALL.iter().find(|width| width.name() == word) {
        return Some(mem.with_width(width));
    }
    let region = match word {
        "volatile" => return Some(mem.volatile()),
        "pointer" => return Some(mem.of_pointer(true)),
        "heap" => Region::HEAP,
        "constant" => Region::CONSTANT,
        _ => Region(word.strip_prefix('r')?.parse().ok()?),
    };
    let moved = Mem::new(mem.width(), region).of_pointer(mem.is_pointer());
    Some(if mem.is_volatile() { moved.volatile() } else { moved })
}
