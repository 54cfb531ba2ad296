//! Times each phase on SQLite, as C and as wasm. Run `scripts/programs` first.

use std::hint::black_box;
use std::time::{Duration, Instant};

use backend_x64::Backend;
use bootlift::host::Native;
use bootlift::{Emit, Input, Options};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use ir::merge::Origins;
use ir::{Builder, Decls, Func, Module};
use opt::{Facts, Optimizer};
use wasm_lift::{Lifter, Role, Source};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/programs");

fn c_front_end(criterion: &mut Criterion) {
    let source = format!("{PROGRAMS}/src/sqlite/sqlite3/sqlite3.c");
    let phases = [
        ("preprocess", Emit::Preprocessed { line_markers: false }),
        ("preprocess, parse and lower", Emit::Nothing),
    ];
    for (name, emit) in phases {
        let options =
            Options { inputs: vec![Input::file(&source)], emit, threads: Some(1), ..Options::default() };
        criterion.bench_function(name, |timer| timer.iter(|| bootlift::compile(&options, &Native).unwrap()));
    }
}

/// Hands each lifted function to `keep`.
fn lift(bytes: &[u8], mut keep: impl FnMut(&Func)) -> Module {
    let options = wasm_lift::Options { role: Role::Command, ..wasm_lift::Options::default() };
    let source = Source::new("sqlite.wasm", bytes).unwrap();
    let (module, wasm) = wasm_lift::declare(&source, &options).unwrap();
    let (mut lifter, mut builder) = (Lifter::default(), Builder::default());
    for body in 0..wasm.body_count() {
        lifter.lift(&wasm, &module.decls, body, &mut builder).unwrap();
        keep(&builder.func);
    }
    module
}

fn optimize(decls: &Decls, funcs: &mut [Func]) {
    let (mut optimizer, facts) = (Optimizer::default(), Facts::default());
    funcs.iter_mut().for_each(|func| optimizer.optimize(func, decls, &facts, &opt::Options::default()));
}

fn backend() -> Backend {
    Backend::new(codegen::Options { optimize: true, ..codegen::Options::default() })
}

/// Runs the whole back end, and counts only the time of `phase`.
fn time_back_end(decls: &Decls, funcs: &[Func], phase: &str) -> Duration {
    let (mut backend, mut total) = (backend(), Duration::ZERO);
    for mut func in funcs.iter().cloned() {
        let mut start = Instant::now();
        let mut lap = |finished: &str| {
            total += if finished == phase { start.elapsed() } else { Duration::ZERO };
            start = Instant::now();
        };
        black_box(backend.compile_observed(decls, &mut func, &mut lap).unwrap());
    }
    total
}

fn wasm_to_object(criterion: &mut Criterion) {
    let bytes = std::fs::read(format!("{PROGRAMS}/sqlite.wasm")).expect("scripts/programs has run");
    criterion.bench_function("lift", |timer| timer.iter(|| lift(&bytes, |func| _ = black_box(func))));

    let mut funcs = Vec::new();
    let module = lift(&bytes, |func| funcs.push(func.clone()));
    let decls = &module.decls;
    funcs.extend(module.funcs.iter().cloned());
    criterion.bench_function("optimize", |timer| {
        timer.iter_batched_ref(|| funcs.clone(), |funcs| optimize(decls, funcs), BatchSize::PerIteration);
    });

    optimize(decls, &mut funcs);
    for phase in ["select", "liveness", "allocate", "encode"] {
        criterion.bench_function(phase, |timer| {
            timer.iter_custom(|runs| (0..runs).map(|_| time_back_end(decls, &funcs, phase)).sum());
        });
    }

    let (mut backend, origins) = (backend(), Origins::default());
    let code: Vec<_> =
        funcs.iter_mut().map(|func| (func.sym, backend.compile(decls, func).unwrap())).collect();
    let object = || codegen::object(&module, &code, None, &origins).unwrap();
    criterion.bench_function("write an object", |timer| timer.iter(|| elf::write_object(&object())));
}

/// Links an object that was compiled beforehand, so that little but the linker runs.
fn link(criterion: &mut Criterion) {
    let sqlite = Input::file(format!("{PROGRAMS}/src/sqlite/sqlite3/sqlite3.c"));
    let object = Options { inputs: vec![sqlite], emit: Emit::Object, ..Options::default() };
    let object = bootlift::compile(&object, &Native).unwrap().bytes;
    let main =
        "int sqlite3_open(const char *, void *); int main(int c, char **v) { return sqlite3_open(*v, v); }";
    let inputs = vec![Input::memory("main.c", main), Input::memory("sqlite3.o", object)];
    let options = Options { inputs, threads: Some(1), ..Options::default() };
    criterion.bench_function("link, with the libc", |timer| {
        timer.iter(|| bootlift::compile(&options, &Native).unwrap())
    });
}

criterion_group! {
    name = phases;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1));
    targets = c_front_end, wasm_to_object, link
}
criterion_main!(phases);
