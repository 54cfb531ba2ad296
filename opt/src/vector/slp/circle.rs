//! Lets a block that is a loop by itself pass vectors to its next turn, in place of scalars.

use ir::{Block, Cfg, EdgeId, Op, Value};

use super::rewrite::Root;
use crate::vector::node::Id;
use crate::vector::write::Writer;

pub struct Circle {
    /// The pack of the parameters.
    pub node: Id,
    pub params: Vec<Value>,
    pub nexts: Vec<Value>,
    /// The new parameters, which the block does not have yet, each with what the next turn gets.
    pub passed: Vec<(Value, Value)>,
}

/// Follows the rewriting of the block. Adds to `exits` the edges that need a block, to which lanes can sink.
pub fn pass_vectors(writer: &mut Writer, cfg: &Cfg, block: Block, roots: &[Root], exits: &mut Vec<EdgeId>) {
    let circles = || roots.iter().filter_map(|root| root.circle.as_ref());
    for circle in circles() {
        let per_vector = circle.params.len() / circle.passed.len();
        let first =
            writer.nodes.func.params(block).iter().position(|&it| it == circle.params[0]).unwrap_or(0);
        for (&(vector, next), start) in circle.passed.iter().zip((first..).step_by(per_vector)) {
            writer.nodes.func.extend_params(block, [vector]);
            for pred in cfg.preds(block) {
                let func = &writer.nodes.func;
                let scalars = func.args(&func[pred.edge])[start..start + per_vector].to_vec();
                let arg = if pred.block == block { next } else { writer.vector_of(circle.node, &scalars) };
                let written = writer.take_written();
                writer.nodes.func.append(pred.block, &written);
                writer.nodes.func.push_arg(pred.edge, arg);
            }
        }
    }
    let mut picked = Vec::new();
    for circle in circles() {
        let (per_vector, size) =
            (circle.params.len() / circle.passed.len(), writer.nodes.func.ty(circle.params[0]).bytes());
        for (nth, &param) in circle.params.iter().enumerate() {
            picked.push((
                param,
                writer.lane_of(
                    circle.node,
                    circle.passed[nth / per_vector].0,
                    (nth % per_vector) as u32,
                    size,
                ),
            ));
        }
    }
    if !picked.is_empty() {
        let (written, func) = (writer.take_written(), &mut *writer.nodes.func);
        func.insert(block, 0, &written);
        picked.into_iter().for_each(|(param, lane)| func.replace(param, lane));
        func.retain_params(cfg, block, |func, param| func[param].op == Op::Param);
        exits.extend(func.edge_ids(block).filter(|&edge| func[edge].to != block));
    }
}
