//! Orders each block's nodes so that values travel on the operand stack, and not through locals.
//!
//! A block is planned from its end backward. A node moves down to its first use if it passes nothing that
//! it conflicts with, and is also teed to a local if it has other uses. Unused pure nodes are dropped.
//! Linear in operands.

use ir::{Span, refill};

use crate::graph::{Graph, Mobility, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Writes the node's own instruction.
    Run(NodeId),
    Get(NodeId),
    Set(NodeId),
    Tee(NodeId),
    Drop,
}

#[derive(Default)]
pub struct Plan {
    steps: Vec<Step>,
    blocks: Vec<Span>,
    pub uses: Vec<u32>,
    /// How many uses by the nodes of its own block each node has that are not planned yet.
    waiting: Vec<u32>,
    placed: Vec<bool>,
    /// The block's effects, and its effects and reads, in order. Placed ones leave when they come on top.
    effects: Vec<NodeId>,
    accesses: Vec<NodeId>,
    operands: Vec<NodeId>,
}

impl Plan {
    pub fn steps(&self, block: usize) -> &[Step] {
        &self.steps[self.blocks[block].range()]
    }

    pub fn compute(&mut self, graph: &Graph) {
        self.count_uses(graph);
        self.steps.clear();
        refill(&mut self.placed, graph.nodes.len(), false);
        refill(&mut self.blocks, graph.blocks.len(), Span::default());
        for block in (0..graph.blocks.len()).rev() {
            let start = self.steps.len();
            self.plan_block(graph, graph.body(block));
            self.steps[start..].reverse();
            self.blocks[block] = Span::new(start, self.steps.len());
        }
    }

    fn count_uses(&mut self, graph: &Graph) {
        refill(&mut self.uses, graph.nodes.len(), 0);
        refill(&mut self.waiting, graph.nodes.len(), 0);
        for &user in &graph.order {
            for &operand in graph.operands(user) {
                self.uses[operand.index()] += 1;
                self.waiting[operand.index()] += u32::from(graph[operand].block == graph[user].block);
            }
        }
        graph.edges.iter().flat_map(|edge| graph.args(edge)).for_each(|arg| self.uses[arg.index()] += 1);
    }

    fn plan_block(&mut self, graph: &Graph, body: &[NodeId]) {
        self.effects.clear();
        self.effects.extend(body.iter().filter(|&&node| graph[node].mobility == Mobility::Effect));
        self.accesses.clear();
        self.accesses.extend(body.iter().filter(|&&node| graph[node].mobility != Mobility::Pure));
        for &root in body.iter().rev() {
            if self.placed[root.index()] {
                continue;
            }
            let is_used = self.uses[root.index()] > 0;
            if !is_used && graph[root].mobility != Mobility::Effect {
                self.discard(graph, root);
                continue;
            }
            self.steps.extend(graph[root].ty.map(|_| if is_used { Step::Set(root) } else { Step::Drop }));
            self.place(graph, root);
            while let Some(operand) = self.operands.pop() {
                self.supply(graph, operand, graph[root].block);
            }
        }
    }

    fn discard(&mut self, graph: &Graph, node: NodeId) {
        self.placed[node.index()] = true;
        for &operand in graph.operands(node) {
            self.uses[operand.index()] -= 1;
            self.waiting[operand.index()] -= u32::from(graph[operand].block == graph[node].block);
        }
    }

    fn place(&mut self, graph: &Graph, node: NodeId) {
        self.placed[node.index()] = true;
        self.steps.push(Step::Run(node));
        self.operands.extend_from_slice(graph.operands(node));
    }

    /// Plans how `node` gets on the stack, ahead of all that is planned so far.
    fn supply(&mut self, graph: &Graph, node: NodeId, block: u32) {
        if graph[node].mobility == Mobility::Constant {
            return self.steps.push(Step::Run(node));
        }
        if graph[node].block == block {
            self.waiting[node.index()] -= 1;
            if self.waiting[node.index()] == 0 && self.may_run_last(graph, node) {
                self.steps.extend((self.uses[node.index()] > 1).then_some(Step::Tee(node)));
                return self.place(graph, node);
            }
        }
        self.steps.push(Step::Get(node));
    }

    /// Whether `node` may run after all the nodes that are not placed yet. Numbers grow along a block.
    fn may_run_last(&mut self, graph: &Graph, node: NodeId) -> bool {
        let obstacles = match graph[node].mobility {
            Mobility::Constant | Mobility::Pure => return true,
            Mobility::Fixed => return false,
            Mobility::Read => &mut self.effects,
            Mobility::Effect => &mut self.accesses,
        };
        while obstacles.pop_if(|last| self.placed[last.index()]).is_some() {}
        obstacles.last().is_none_or(|last| last.index() <= node.index())
    }
}
