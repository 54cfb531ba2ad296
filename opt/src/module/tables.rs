//! Tables: a `Switch` that only chooses among constants becomes a load from a table, and one with
//! only two ways to go becomes a test of a bit. Either spares a jump that is hard to predict.
//!
//! A module pass, since it adds data. Needs functions without garbage.

use ir::{
    Block, Cond, Data, Decls, Edge, Editor, Func, Inst, Linkage, Mem, Module, Op, Region, SymbolKind, Type,
    Value, Width,
};

use crate::Options;

/// How many tables may replace one switch.
const MAX_COLUMNS: usize = 2;

pub fn tables(module: &mut Module, options: &Options) {
    let Module { funcs, decls, data, .. } = module;
    for func in
        funcs.iter_mut().filter(|func| !func.tables.is_empty() && options.covers(func)).map(Func::edit)
    {
        for block in (0..func.blocks.len()).map(Block::new) {
            if func.exit(block).op == Op::Switch && look_up(func, block, decls, data).is_none() {
                test_bit(func, block);
            }
        }
    }
}

/// Where an edge leads, or `None` if that is a bare return, and the values that it takes there.
fn outcome<'a>(func: &'a Func, edge: &Edge) -> (Option<Block>, &'a [Value]) {
    match func.body(edge.to) {
        &[only] if func[only].op == Op::Return && edge.args.len == 0 => (None, func.operands(only)),
        _ => (Some(edge.to), func.args(edge)),
    }
}

fn look_up(func: &mut Editor, block: Block, decls: &mut Decls, data: &mut Vec<Data>) -> Option<()> {
    let switch = func.exit(block);
    let rows = || func.table(&switch).iter().map(|&nth| outcome(func, &func.out_edges(block)[nth as usize]));
    let (target, first) = rows().next()?;
    if rows().any(|row| row.0 != target) {
        return None;
    }
    let mut columns = Vec::new();
    for nth in (0..first.len()).filter(|&nth| rows().any(|row| row.1[nth] != first[nth])) {
        let entries: Vec<u64> = rows().map(|row| func.as_const(row.1[nth])).collect::<Option<_>>()?;
        columns.push((nth, entries));
        (columns.len() <= MAX_COLUMNS).then_some(())?;
    }
    // What all rows share is defined above the switch, since a bare return defines nothing.
    let mut values = first.to_vec();
    let (lookup, body) = (guard(func, block), func.begin_body());
    let index = resized(func, switch.args[0], decls.target.pointer());
    for (nth, entries) in columns {
        values[nth] = load_entry(func, index, func.ty(values[nth]), &entries, decls, data);
    }
    if let Some(to) = target {
        let edge = func.new_edge(to, &values);
        func.end_with_jump(lookup, body, edge);
    } else {
        let last = func.add_with_list(Inst::nullary(Op::Return, Type::Void), &values);
        func.end_with(lookup, body, last, &[]);
    }
    Some(())
}

fn load_entry(
    func: &mut Editor,
    index: Value,
    ty: Type,
    entries: &[u64],
    decls: &mut Decls,
    data: &mut Vec<Data>,
) -> Value {
    let width = match entries.iter().max() {
        Some(..=0xff) if ty.is_int() => Width::U8,
        Some(..=0xffff) if ty.is_int() => Width::U16,
        _ => Width::Full,
    };
    let (size, sym) = (width.bytes(ty), decls.declare("", SymbolKind::Data, Linkage::Internal));
    let bytes: Vec<u8> =
        entries.iter().flat_map(|entry| entry.to_le_bytes().into_iter().take(size as usize)).collect();
    data.push(Data { sym, size: bytes.len() as u64, align: size, bytes, ..Data::default() });
    let pointer = decls.target.pointer();
    let table = func.intern(Inst::sym_addr(pointer, sym, 0));
    let scale = func.constant(pointer, size.ilog2().into());
    let offset = if size == 1 { index } else { func.emit(Inst::binary(Op::Shl, pointer, index, scale)) };
    let address = func.emit(Inst::binary(Op::Add, pointer, offset, table).with_aux(ir::WITHIN_SECOND));
    func.emit(Inst::load(ty, Mem::new(width, Region::CONSTANT), address, 0))
}

fn test_bit(func: &mut Editor, block: Block) {
    let switch = func.exit(block);
    let (&[_, other], table) = (func.out_edges(block), func.table(&switch)) else { return };
    if table.len() > 64 {
        return;
    }
    let bits = table.iter().rev().fold(0, |bits, &nth| bits << 1 | u64::from(nth));
    let (test, body) = (guard(func, block), func.begin_body());
    let (index, bits, one) = (
        resized(func, switch.args[0], Type::I64),
        func.constant(Type::I64, bits),
        func.constant(Type::I64, 1),
    );
    let shifted = func.emit(Inst::binary(Op::ShrU, Type::I64, bits, index));
    let bit = func.emit(Inst::binary(Op::And, Type::I64, shifted, one));
    let default = func.copy_edge(func.edge(block, 1));
    func.end_with_branch(test, body, bit, [other, default]);
}

/// Makes the switch that ends `block` a check of its bounds, and gives the empty block for the rest.
fn guard(func: &mut Editor, block: Block) -> Block {
    let (switch, default) = (func.exit(block), func[func.edge(block, 0)]);
    let count = func.constant(func.ty(switch.args[0]), func.table(&switch).len() as u64);
    let is_inside = func.add_for(func.terminator(block), Inst::cmp(Cond::LtU, switch.args[0], count));
    func.append(block, &[is_inside]);
    let inside = func.add_block();
    let weight = func.out_edges(block)[1..].iter().fold(0, |sum: u32, edge| sum.saturating_add(edge.weight));
    let edges = [Edge { weight, ..func.new_edge(inside, &[]) }, default];
    func.set_exit(block, Inst::unary(Op::Branch, Type::Void, is_inside), &edges);
    inside
}

fn resized(func: &mut Editor, index: Value, ty: Type) -> Value {
    let op = if ty == Type::I64 { Op::Zext } else { Op::Wrap };
    if func.ty(index) == ty { index } else { func.emit(Inst::unary(op, ty, index)) }
}
