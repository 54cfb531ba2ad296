//! Fork: gives a portable x86-64 function with a vector loop a twin for `x86-64-v3`, to which it passes its calls
//! wherever that can run.
//!
//! The first such call asks the processor. The answer and the code that asks are weak symbols, so an object needs no
//! library and no constructor. A twin is kept only if a loop of it got wide vectors, and it leaves this pass optimized.

use ir::{
    AsmOperand, AsmPlace, Block, Builder, Cond, Conv, Cpu, Data, Decls, Edge, Editor, Func, InlineAsm, Inst,
    Linkage, Mem, Module, Op, SigId, Signature, Sym, SymbolKind, Type, Value, Width,
};

use super::{Worker, share_out};
use crate::code::Code;
use crate::loops::vectorize;
use crate::pipeline::Context;
use crate::{Facts, Level, Options, Threads};

/// A larger function would be copied mostly for nothing.
const MAX_SIZE: usize = 400;
/// Enough to lay the way to the twin in line, and little enough that the rest does not seem rare.
const MOSTLY_WIDE: [u32; 2] = [5, 4];
const UNKNOWN: i64 = 0;
const HAS_V3: i64 = 2;

/// Stores 1 or `HAS_V3`. Leaf 1 has SSE4, FMA, movbe, xgetbv, AVX and F16C; then the system must save the wide
/// registers; leaf 7 has BMI1, AVX2 and BMI2; and the last has lzcnt.
const QUESTION: &str = "
    movl $1, %%esi
    movl $1, %%eax; cpuid; notl %%ecx; testl $0x38d83201, %%ecx; jnz 1f
    xorl %%ecx, %%ecx; xgetbv; notl %%eax; testl $6, %%eax; jnz 1f
    movl $7, %%eax; xorl %%ecx, %%ecx; cpuid; notl %%ebx; testl $0x128, %%ebx; jnz 1f
    movl $0x80000001, %%eax; cpuid; testl $0x20, %%ecx; jz 1f
    movl $2, %%esi
1:  movb %%sil, %0";

pub fn fork(module: &mut Module, facts: &Facts, options: &Options, threads: Threads) {
    add_twins(module, facts, options, threads);
    module.funcs.iter_mut().for_each(|func| func.attributes.may_fork = false);
}

fn add_twins(module: &mut Module, facts: &Facts, options: &Options, threads: Threads) {
    let placed: rustc_hash::FxHashSet<Sym> = module.sections.iter().map(|it| it.0).collect();
    let suits = |func: &Func| may_fork(func, &module.decls, options) && !placed.contains(&func.sym);
    let mut jobs: Vec<(&Func, Option<Func>)> = module.funcs.iter().map(|func| (func, None)).collect();
    jobs.retain(|job| suits(job.0));
    let size = jobs.iter().map(|job| job.0.insts.len()).sum();
    let context = Context {
        decls: &module.decls,
        facts,
        options: &Options { cpu: Cpu::V3, observer: None, ..*options },
    };
    share_out(&mut jobs, size, &Default::default(), threads, |worker, (func, twin)| {
        *twin = worker.twin(func, &context)
    });
    let mut twins = jobs.into_iter().filter_map(|job| job.1).collect::<Vec<Func>>().into_iter().peekable();
    let Some(first) = twins.peek() else { return };
    let question = Question::add(module, first.attributes.marks_branches);
    for mut func in std::mem::take(&mut module.funcs) {
        let mut twin = twins.next_if(|twin| twin.sym == func.sym);
        if let Some(twin) = &mut twin {
            let name = format!("{}.avx2", module.decls[func.sym].name);
            (twin.sym, twin.attributes.is_wide_twin) =
                (module.decls.declare(&name, SymbolKind::Func, Linkage::Internal), true);
            question.dispatch(func.edit(), &module.decls, twin.sym);
        }
        module.funcs.extend([func].into_iter().chain(twin));
    }
}

fn may_fork(func: &Func, decls: &Decls, options: &Options) -> bool {
    let (sig, ir::Attributes { may_fork, calls_setjmp, calls, .. }) = (&decls[func.sig], func.attributes);
    may_fork
        && func.attributes.extensions.raise(Cpu::Baseline) == Cpu::Baseline
        && matches!(options.level, Level::O2 | Level::O3)
        && options.covers(func)
        // Another width would round differently on another machine.
        && options.vectorizing.loops
        && !options.vectorizing.reorders_floats
        && func.order.len() <= MAX_SIZE
        && !(calls_setjmp || calls == Some(0) || func[Block::ENTRY].cold)
        && func.asms.is_empty()
        && sig.variadic.is_none()
        && sig.results.len() <= 1
        && !sig.params.iter().any(|param| matches!(param, ir::Param::Copied { align: 17.., .. }))
}

impl Worker {
    fn twin(&mut self, func: &Func, context: &Context) -> Option<Func> {
        if !vectorize::has_candidate(func, &mut self.optimizer) {
            return None;
        }
        let mut twin = func.clone();
        self.optimizer.optimize(&mut twin, context.decls, context.facts, context.options);
        let graph = &mut self.optimizer.graph;
        graph.need_loops(&twin);
        let in_loops = graph.cfg.order.iter().filter(|&&block| graph.loops.depth(block) > 0);
        let mut values = in_loops.flat_map(|&block| twin.body(block));
        let is_wide = |it: &Value| twin.ty(*it) == Type::V256;
        let gains = values.any(|&value| twin.operands(value).iter().any(is_wide));
        let reads_frame = twin.order.iter().any(|&value| twin[value].op == Op::FrameAddress);
        (gains && !reads_frame).then_some(twin)
    }
}

/// The function that asks the processor, and the byte for its answer.
struct Question {
    asker: Sym,
    sig: SigId,
    answer: Sym,
}

impl Question {
    fn add(module: &mut Module, marks_branches: bool) -> Question {
        let [asker, answer] =
            [("__bootlift_ask_level", SymbolKind::Func), ("__bootlift_level", SymbolKind::Data)].map(
                |(name, kind)| {
                    let sym = module.decls.declare(name, kind, Linkage::Weak);
                    module.decls[sym].hidden = true;
                    sym
                },
            );
        let sig = Signature { params: Vec::new(), results: Vec::new(), variadic: None, conv: Conv::C };
        let (sig, mut builder) = (module.decls.intern_sig(&sig), Builder::default());
        builder.start(&module.decls, asker, sig);
        builder.func.attributes.marks_branches = marks_branches;
        let asm = InlineAsm {
            template: QUESTION.into(),
            operands: vec![AsmOperand {
                place: AsmPlace::Memory,
                reads: true,
                writes: false,
                bytes: 1,
                is_float: false,
            }],
            clobbers: ["rax", "rbx", "rcx", "rdx", "rsi"].map(String::from).into(),
            ..InlineAsm::default()
        };
        let address = builder.sym_addr(answer);
        builder.asm(asm, Type::Void, &[address]);
        builder.ret(&[]);
        builder.finish();
        module.funcs.push(builder.func);
        module.data.push(Data { sym: answer, size: 1, align: 1, writable: true, ..Data::default() });
        Question { asker, sig, answer }
    }

    fn dispatch(&self, func: &mut Editor, decls: &Decls, twin: Sym) {
        let head = func.detach_entry();
        let [narrow, ask] = [(); 2].map(|()| func.add_block());
        let edge = func.new_edge(narrow, &[]);
        let level = self.choose(func, decls, Block::ENTRY, twin, edge);
        let mut code = Code::new(func, level);
        let is_unknown = code.cmp_constant(Cond::Eq, level, UNKNOWN);
        let edges = [code.func.new_edge(ask, &[]), code.func.passing_edge(head, Block::ENTRY)];
        code.branch(narrow, is_unknown, edges);

        let (asker, body) = (func.intern(Inst::sym_addr(Type::I64, self.asker, 0)), func.begin_body());
        let question = func.add_call(Type::Void, self.sig, asker, &[]);
        func.list(question);
        let edge = func.passing_edge(head, Block::ENTRY);
        func.end_with_jump(ask, body, edge);
        func.set_cold(ask);
        self.choose(func, decls, ask, twin, edge);
    }

    /// Lets `block` end by reading the level, which this gives, and going on to the twin or `otherwise`.
    fn choose(&self, func: &mut Editor, decls: &Decls, block: Block, twin: Sym, otherwise: Edge) -> Value {
        let (wide, answer) = (func.add_block(), func.intern(Inst::sym_addr(Type::I64, self.answer, 0)));
        pass_call(func, decls, wide, twin);
        let mut code = Code::new(func, func.terminator(block));
        let level = code.push(Inst::load(Type::I32, Mem::PLAIN.with_width(Width::U8).volatile(), answer, 0));
        let is_wide = code.cmp_constant(Cond::Eq, level, HAS_V3);
        code.append_to(block);
        let edges = [func.new_edge(wide, &[]), otherwise];
        func.set_exit(block, Inst::unary(Op::Branch, Type::Void, is_wide), &edges);
        func.weigh(block, MOSTLY_WIDE);
        level
    }
}

/// Fills `block`, which gives the function's arguments to `callee` and returns its result.
fn pass_call(func: &mut Editor, decls: &Decls, block: Block, callee: Sym) {
    let (args, result) = (func.params(Block::ENTRY).to_vec(), decls[func.sig].results.first().copied());
    let (body, callee) = (func.begin_body(), func.intern(Inst::sym_addr(Type::I64, callee, 0)));
    let call = func.add_call(result.unwrap_or(Type::Void), func.sig, callee, &args);
    func.list(call);
    let exit = func.add_with_list(Inst::nullary(Op::Return, Type::Void), result.map(|_| call).as_slice());
    func.end_with(block, body, exit, &[]);
}
