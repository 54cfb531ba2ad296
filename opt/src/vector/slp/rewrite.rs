//! Finds the places of a block's new instructions, and what becomes of the old ones.
//!
//! A new instruction goes behind the last scalar that it stands for, and a load behind the first.

use std::ops::Range;

use ir::{EdgeId, Func, Op, Value};
use rustc_hash::FxHashMap;

use super::circle::Circle;
use super::order::Order;
use crate::vector::cost;
use crate::vector::node::{Id, Kind};
use crate::vector::write::Writer;

/// What has been written for one seed.
#[derive(Default)]
pub struct Root {
    /// The stores, or the additions of a sum with the last one first.
    pub replaced: Vec<Value>,
    pub total: Option<Value>,
    pub circle: Option<Circle>,
    /// Among the writer's instructions.
    pub written: Range<usize>,
}

/// As positions. What only follows a loop sinks out of it, and costs nothing.
const AT_END: u32 = u32::MAX - 1;
const AFTER_LOOP: u32 = u32::MAX;

type Positions = FxHashMap<Value, u32>;

/// Rewrites the block if that pays.
pub fn rewrite(
    writer: &mut Writer,
    order: &Order,
    roots: &[Root],
    (uses, circle): (&[u32], Option<EdgeId>),
) -> bool {
    let (mut positions, lanes) = (place(writer, order, roots), lanes(writer));
    let func = &**writer.nodes.func;
    let (body, mut first_uses) =
        (func.body(order.block).to_vec(), first_uses(func, order, roots, uses, circle));
    for &value in &writer.inside {
        func.operands(value).iter().for_each(|&it| note_use(&mut first_uses, it, positions[&value]));
    }
    let mut gone: FxHashMap<Value, Option<Value>> = FxHashMap::default();
    for root in roots.iter().filter(|root| root.circle.is_none()) {
        gone.insert(root.replaced[0], root.total);
        gone.extend(root.replaced[1..].iter().filter(|_| root.total.is_none()).map(|&store| (store, None)));
    }
    for (position, &value) in body.iter().enumerate().rev() {
        let (func, first_use) = (&**writer.nodes.func, first_uses.get(&value).copied());
        let is_at_hand =
            |it: &&(Value, Id, u32)| positions.get(&it.0).is_some_and(|&at| Some(at) < first_use);
        if gone.contains_key(&value) {
            continue;
        }
        if first_use.is_none() && !func[value].has_effect() {
            gone.insert(value, None);
        } else if let Some(&(vector, node, lane)) = lanes.get(&value).filter(is_at_hand) {
            let (before, size, cost) = (writer.inside.len(), func.ty(value).bytes(), writer.cost);
            let scalar = writer.lane_of(node, vector, lane, size);
            if first_use == Some(AFTER_LOOP) {
                writer.cost = cost;
            }
            positions.extend(
                writer.inside[before..].iter().map(|&it| (it, positions[&vector])).collect::<Vec<_>>(),
            );
            gone.insert(value, Some(scalar));
        } else {
            func.operands(value).iter().for_each(|&it| note_use(&mut first_uses, it, position as u32));
        }
    }
    let saved: u32 = body
        .iter()
        .filter(|it| gone.contains_key(it))
        .map(|&it| cost::of_scalar(&writer.nodes.func[it]))
        .sum();
    if writer.cost < saved {
        commit(writer, order, &body, &positions, &gone);
    }
    writer.cost < saved
}

fn note_use(first_uses: &mut Positions, value: Value, position: u32) {
    first_uses.entry(value).and_modify(|first| *first = position.min(*first)).or_insert(position);
}

/// Starts with the values that edges or other blocks use.
fn first_uses(func: &Func, order: &Order, roots: &[Root], uses: &[u32], circle: Option<EdgeId>) -> Positions {
    let (body, mut inner) = (func.body(order.block), FxHashMap::<Value, u32>::default());
    let (mut passed, packed) = (
        circle.map_or(Vec::new(), |edge| func.args(&func[edge]).to_vec()),
        roots.iter().flat_map(|it| &it.circle),
    );
    body.iter()
        .flat_map(|&it| func.operands(it))
        .chain(&passed)
        .for_each(|&it| *inner.entry(it).or_default() += 1);
    let is_used_outside =
        |it: &&Value| uses.get(it.index()).is_none_or(|&all| all > inner.get(it).copied().unwrap_or(0));
    let outside = if circle.is_some() { AFTER_LOOP } else { AT_END };
    let mut first_uses: Positions = body.iter().filter(is_used_outside).map(|&it| (it, outside)).collect();
    for next in packed.flat_map(|it| &it.nexts) {
        passed.iter().position(|it| it == next).map(|at| passed.swap_remove(at));
    }
    first_uses.extend(passed.into_iter().map(|it| (it, AT_END)));
    first_uses
}

fn place(writer: &Writer, order: &Order, roots: &[Root]) -> Positions {
    let (nodes, func, mut positions) = (&writer.nodes, &writer.nodes.func, Positions::default());
    for root in roots {
        let end = order.end_of(root.circle.as_ref().map_or(&root.replaced, |it| &it.nexts));
        for (&value, &node) in
            writer.inside[root.written.clone()].iter().zip(&writer.authors[root.written.clone()])
        {
            let members = || nodes.members_of(node).iter().filter_map(|&it| order.position(nodes[it].origin));
            let wanted = match func[value].op {
                _ if node == Id::NONE => end,
                Op::Load => {
                    (0..nodes[node].members).map(|it| nodes.access(node, it).window.1).min().unwrap_or(end)
                }
                _ => members().max().unwrap_or(0).min(end),
            };
            let operands = func
                .operands(value)
                .iter()
                .filter_map(|it| positions.get(it).copied().or(order.position(*it)));
            positions.insert(
                value,
                if func[value].op == Op::Store { end } else { operands.fold(wanted, u32::max) },
            );
        }
    }
    positions.extend(roots.iter().filter_map(|root| Some((root.total?, order.end_of(&root.replaced)))));
    // What one seed has put late, another may need sooner.
    for value in writer.inside.iter().rev() {
        let own = positions[value];
        for operand in func.operands(*value) {
            positions.entry(*operand).and_modify(|position| *position = own.min(*position));
        }
    }
    positions
}

/// For each scalar that a vector has as it is: the vector, its node and the lane.
fn lanes(writer: &Writer) -> FxHashMap<Value, (Value, Id, u32)> {
    let (nodes, mut lanes) = (&writer.nodes, FxHashMap::default());
    for it in writer.computed.iter().filter(|it| !matches!(nodes[it.node].kind, Kind::Scalars | Kind::Load)) {
        let members =
            nodes.members_of(it.node).iter().skip(it.slice.first as usize).take(it.slice.count as usize);
        for (lane, origin) in (0..).zip(members.map(|&member| nodes[member].origin)) {
            if origin != Value::NONE && nodes.func.ty(origin).bytes() == it.size {
                lanes.entry(origin).or_insert((it.vector, it.node, lane));
            }
        }
    }
    lanes
}

fn commit(
    writer: &mut Writer,
    order: &Order,
    body: &[Value],
    positions: &Positions,
    gone: &FxHashMap<Value, Option<Value>>,
) {
    let mut added = std::mem::take(&mut writer.inside);
    added.sort_by_key(|value| positions[value]);
    let (func, mut added) = (&mut *writer.nodes.func, added.into_iter().peekable());
    let new_body = func.begin_body();
    for (&value, position) in body.iter().zip(0..) {
        match gone.get(&value) {
            None => func.list(value),
            Some(Some(same)) => func.replace(value, *same),
            Some(None) => {}
        }
        // A call's other results stay right behind it.
        let is_inside_call =
            body.get(position as usize + 1).is_some_and(|&it| func[it].op.kind() == ir::Kind::Projection);
        while let Some(value) = added.next_if(|it| positions[it] <= position && !is_inside_call) {
            func.list(value);
        }
    }
    func.end_body(order.block, new_body);
}
