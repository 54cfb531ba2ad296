//! Terminators and traps.

use ir::{Arch, Block, Edge, Inst, Op, Value};

use super::{Function, label};
use crate::writer::{I1, Operand, commas, result_type};

/// The weights of an edge that is known to be rare, and of one beside it.
const RARE: u64 = 1;
const USUAL: u64 = 2000;

fn weights(weights: &[u64]) -> String {
    let divisor = weights.iter().max().map_or(1, |most| most / u64::from(u32::MAX) + 1);
    let list = commas(weights.iter().map(|weight| format!("i32 {}", (weight / divisor) as u32 as i32)));
    format!(", !prof !{{!\"branch_weights\", {list}}}")
}

impl Function<'_, '_> {
    pub(super) fn terminator(&mut self, block: Block, value: Value) {
        let inst = self.func[value];
        match inst.op {
            // The assembly has left the function.
            _ if self.func.attributes.naked && inst.op != Op::Jump => {
                self.module.out.effect(format_args!("unreachable"));
            }
            Op::Branch | Op::Switch if self.func[block].edges.len > 1 => self.choose(block, &inst),
            Op::Jump | Op::Branch | Op::Switch => self.take(&self.func.out_edges(block)[0]),
            Op::Return => self.return_values(value),
            Op::TailCall => self.tail_call(value),
            Op::Trap => self.raise(inst.aux),
            _ => self.module.out.effect(format_args!("unreachable")),
        }
    }

    fn take(&mut self, edge: &Edge) {
        for (&arg, &param) in self.func.args(edge).iter().zip(self.func.params(edge.to)) {
            let arg = self.get_as(arg, self.pointers.ty(self.func, param));
            self.incoming
                .entry(param)
                .or_default()
                .push(format!("[ {}, %{} ]", arg.text, self.module.out.block));
        }
        self.module.out.jump(&label(edge.to));
    }

    /// An edge with arguments gets a block of its own, so that a `phi` names each source once.
    fn choose(&mut self, block: Block, inst: &Inst) {
        let edges = self.func.out_edges(block);
        let needs_block = |edge: &Edge| edge.args.len > 0;
        let target = |edge| if needs_block(edge) { self.module.out.new_label() } else { label(edge.to) };
        let labels: Vec<_> = edges.iter().map(target).collect();
        let runs = self.edge_weights(edges);
        if inst.op == Op::Branch {
            let condition = self.get_as(inst.args[0], I1);
            let weights = runs.as_deref().map(weights).unwrap_or_default();
            self.module
                .out
                .effect(format_args!("br {condition}, label %{}, label %{}{weights}", labels[0], labels[1]));
        } else {
            self.switch(inst, &labels, runs);
        }
        for (edge, label) in edges.iter().zip(labels).filter(|(edge, _)| needs_block(edge)) {
            self.module.out.start_block(label);
            self.take(edge);
        }
    }

    fn edge_weights(&self, edges: &[Edge]) -> Option<Vec<u64>> {
        if edges.iter().all(|edge| edge.weight > 0) {
            let runs = |edge: &Edge| if self.func.has_run() { edge.count() } else { edge.weight };
            return Some(edges.iter().map(|edge| runs(edge).into()).collect());
        }
        let weight = |edge: &Edge| if self.func[edge.to].cold { RARE } else { USUAL };
        let weights: Vec<_> = edges.iter().map(weight).collect();
        (weights.contains(&RARE) && weights.contains(&USUAL)).then_some(weights)
    }

    fn switch(&mut self, inst: &Inst, labels: &[String], runs: Option<Vec<u64>>) {
        let index = self.get(inst.args[0]);
        let entries = self.func.table(inst).iter().map(|&edge| edge as usize).enumerate();
        let cases: Vec<_> = entries.filter(|&(_, edge)| edge != 0).collect();
        let weights = runs.map_or_else(String::new, |runs| {
            let mut shares = vec![0; labels.len()];
            cases.iter().for_each(|&(_, edge)| shares[edge] += 1);
            let of_cases = cases.iter().map(|&(_, edge)| runs[edge].div_ceil(shares[edge]));
            weights(&[runs[0]].into_iter().chain(of_cases).collect::<Vec<_>>())
        });
        let row =
            |&(case, edge): &(usize, usize)| format!("    {} {case}, label %{}\n", index.ty, labels[edge]);
        let rows: String = cases.iter().map(row).collect();
        self.module.out.effect(format_args!("switch {index}, label %{} [\n{rows}  ]{weights}", labels[0]));
    }

    fn return_values(&mut self, value: Value) {
        let types = self.prototype.results.clone();
        let results: Vec<Operand> = self
            .func
            .operands(value)
            .iter()
            .zip(&types)
            .map(|(&result, &ty)| self.get_as(result, ty))
            .collect();
        let (out, ty) = (&mut self.module.out, result_type(&types));
        let whole = match &results[..] {
            [] => String::new(),
            [result] => result.text.clone(),
            _ => results.iter().enumerate().fold("poison".into(), |whole, (nth, result)| {
                out.named(format_args!("insertvalue {ty} {whole}, {result}, {nth}"))
            }),
        };
        self.return_whole(&whole);
    }

    pub(super) fn return_whole(&mut self, whole: &str) {
        let text = format!("ret {} {whole}", result_type(&self.prototype.results));
        self.module.out.effect(format_args!("{}", text.trim_end()));
    }

    pub(super) fn trap_if(&mut self, inst: &Inst) {
        let condition = self.get_as(inst.args[0], I1);
        self.traps.insert(inst.aux);
        let out = &mut self.module.out;
        let next = out.new_label();
        out.effect(format_args!("br {condition}, label %trap{}, label %{next}", inst.aux));
        out.start_block(next);
    }

    pub(super) fn trap_blocks(&mut self) {
        for number in std::mem::take(&mut self.traps) {
            self.module.out.start_block(format!("trap{number}"));
            self.raise(number);
        }
    }

    /// The same instructions as the machine back ends write, which the runtime's handler knows.
    fn raise(&mut self, number: u16) {
        let instruction = match self.module.decls.target.arch() {
            Arch::X86_64 => format!(".byte 0x0f, 0xb9, 0x40, {number}"),
            _ => format!("udf #{:#x}", 0xb100 + number),
        };
        let out = &mut self.module.out;
        out.effect(format_args!(
            "call void asm sideeffect \"{instruction}\", \"~{{memory}}\"() cold nounwind"
        ));
        out.effect(format_args!("unreachable"));
    }
}
