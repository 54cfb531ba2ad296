//! Structured control flow for any graph, in whatever order its blocks stand.
//!
//! A backward edge makes a `loop` from its target to its source, and a forward edge a `block` that ends at
//! its target. Where two of these cross, one is stretched until they nest. That leaves the edges that enter
//! a loop past its top, which a reducible graph in a good order does not have. Such an edge sets a label
//! and goes to the top, where a dispatch on the label leads on to the target, or to the top of an inner
//! loop that does the same. No code is copied, and the cost is linear in edges, but for a binary search.

use ir::{Block, Cfg, Loops};

use crate::graph::{Action, Graph, Groups};

/// Reverse postorder, with the blocks of each loop side by side. A block follows its dominators.
pub fn block_order(cfg: &Cfg, loops: &Loops, block_count: usize) -> Vec<Block> {
    let mut sizes = vec![1; block_count];
    for &block in cfg.order.iter().rev().filter(|&&block| loops.parent(block) != Block::NONE) {
        sizes[loops.parent(block).index()] += sizes[block.index()];
    }
    // The next free position in each loop, and last that outside all loops.
    let mut next = vec![0; block_count + 1];
    let mut order = vec![Block::NONE; cfg.order.len()];
    for &block in &cfg.order {
        let around = loops.parent(block).index().min(block_count);
        order[next[around]] = block;
        next[block.index()] = next[around] + 1;
        next[around] += sizes[block.index()];
    }
    order
}

#[derive(Clone, Copy, Default)]
pub enum Scope {
    /// Starts again at the block that it opens before.
    #[default]
    Loop,
    /// Ends just before this block, and before the loop that the block may head.
    Until(u32),
}

pub struct Structure {
    /// What opens before each block, the outermost first.
    pub opens: Groups<Scope>,
    /// How many scopes end before each block, and after the last.
    pub closes: Vec<u32>,
    /// The block that each edge jumps to: its target, or the top of a loop around that.
    pub routes: Vec<u32>,
    /// The blocks that the dispatch before each block may lead to, in order. Its own is not listed.
    pub dispatches: Groups<u32>,
    /// The label that leads to each block, if a dispatch has to find it. Labels grow with positions.
    pub labels: Vec<Option<u32>>,
}

/// A loop around the block that a scan has come to.
struct OpenLoop {
    top: u32,
    end: u32,
    /// The depth of the outermost loop that an edge enters on its way past this one's top.
    entered_at: usize,
}

impl Structure {
    pub fn new(graph: &Graph) -> Structure {
        let count = graph.blocks.len();
        let loop_ends = loop_ends(graph);
        let (routes, mut entries) = route_edges(graph, &loop_ends);
        entries.sort_unstable();
        entries.dedup();
        let mut labels = vec![None; count];
        entries.iter().flat_map(|&(top, to)| [top, to]).for_each(|block| labels[block as usize] = Some(0));
        labels.iter_mut().flatten().zip(0..).for_each(|(label, number)| *label = number);
        let (opens, closes) = nest(&loop_ends, &first_sources(graph, &routes, &entries));
        Structure { opens, closes, routes, dispatches: Groups::new(count, entries.into_iter()), labels }
    }

    /// The label that an edge must set, because it passes a dispatch.
    pub fn label(&self, graph: &Graph, edge: usize) -> Option<u32> {
        let passes_dispatch = !self.dispatches[self.routes[edge] as usize].is_empty();
        self.labels[graph.edges[edge].to as usize].filter(|_| passes_dispatch)
    }
}

/// The edge of `block` that needs no jump.
pub fn fall_through(graph: &Graph, routes: &[u32], block: usize) -> Option<usize> {
    let may_fall = !matches!(graph.exit(block), Action::Switch(_));
    graph.edge_numbers(block).rfind(|&edge| may_fall && routes[edge] as usize == block + 1)
}

/// For each block, the position after the loop that it heads, or zero.
fn loop_ends(graph: &Graph) -> Vec<u32> {
    let mut ends = vec![0; graph.blocks.len()];
    for edge in graph.edges.iter().filter(|edge| edge.to <= edge.from) {
        ends[edge.to as usize] = ends[edge.to as usize].max(edge.from + 1);
    }
    let mut later: Vec<usize> = Vec::new();
    for top in (0..ends.len()).rev() {
        while let Some(inner) = later.pop_if(|inner| *inner < ends[top] as usize) {
            ends[top] = ends[top].max(ends[inner]);
        }
        later.extend((ends[top] != 0).then_some(top));
    }
    ends
}

/// Gives each edge's route, and the top of each loop with each block that its dispatch must reach.
fn route_edges(graph: &Graph, loop_ends: &[u32]) -> (Vec<u32>, Vec<(u32, u32)>) {
    let incoming = Groups::new(graph.blocks.len(), graph.edges.iter().map(|edge| edge.to).zip(0..));
    let mut routes: Vec<u32> = graph.edges.iter().map(|edge| edge.to).collect();
    let (mut open, mut entries) = (Vec::<OpenLoop>::new(), Vec::new());
    for block in 0..=graph.blocks.len() as u32 {
        while let Some(ended) = open.pop_if(|innermost| innermost.end == block) {
            enter(&mut open, ended.entered_at, ended.top, &mut entries);
        }
        let Some(&end) = loop_ends.get(block as usize) else { break };
        for &edge in &incoming[block as usize] {
            let depth = open.partition_point(|around| around.top <= graph.edges[edge].from);
            if let Some(entered) = open.get(depth) {
                routes[edge] = entered.top;
                enter(&mut open, depth, block, &mut entries);
            }
        }
        open.extend((end != 0).then_some(OpenLoop { top: block, end, entered_at: usize::MAX }));
    }
    (routes, entries)
}

/// Notes that `block`, which lies in the innermost open loop, is reached from outside the one at `depth`.
fn enter(open: &mut [OpenLoop], depth: usize, block: u32, entries: &mut Vec<(u32, u32)>) {
    if let Some(innermost) = open.get_mut(depth..).and_then(<[_]>::last_mut) {
        innermost.entered_at = innermost.entered_at.min(depth);
        entries.push((innermost.top, block));
    }
}

/// For each block, the first one that jumps forward to it, or else itself.
fn first_sources(graph: &Graph, routes: &[u32], entries: &[(u32, u32)]) -> Vec<u32> {
    let mut sources: Vec<u32> = (0..graph.blocks.len() as u32).collect();
    let jumps = (0..graph.blocks.len()).flat_map(|block| {
        let falls = fall_through(graph, routes, block);
        let edges = graph.edge_numbers(block).filter(move |&edge| Some(edge) != falls);
        edges.map(move |edge| (block as u32, routes[edge]))
    });
    for (from, to) in jumps.chain(entries.iter().copied()) {
        sources[to as usize] = sources[to as usize].min(from);
    }
    sources
}

/// Takes the scopes in the order of their ends, and opens each early enough to hold those that it crosses.
fn nest(loop_ends: &[u32], first_sources: &[u32]) -> (Groups<Scope>, Vec<u32>) {
    let count = loop_ends.len();
    let tops = Groups::new(count + 1, loop_ends.iter().copied().zip(0..count as u32));
    let (mut scopes, mut closes) = (Vec::new(), vec![0; count + 1]);
    let mut outermost: Vec<(u32, u32)> = Vec::new();
    for end in 1..=count as u32 {
        let loops = tops[end as usize].iter().rev().map(|&top| (top, Scope::Loop));
        let source = first_sources.get(end as usize).filter(|&&source| source < end);
        for (mut start, scope) in loops.chain(source.map(|&source| (source, Scope::Until(end)))) {
            while let Some((inner_start, _)) = outermost.pop_if(|&mut (_, inner_end)| inner_end > start) {
                start = start.min(inner_start);
            }
            outermost.push((start, end));
            scopes.push((start, scope));
            closes[end as usize] += 1;
        }
    }
    (Groups::new(count, scopes.iter().rev().copied()), closes)
}
