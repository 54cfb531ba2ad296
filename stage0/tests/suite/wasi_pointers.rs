//! Every pointer and length of every WASI call is checked, before the call has any effect.
//!
//! The reference is the specification: a range that is outside the memory or misaligned traps.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use ir::Target;

use crate::support::{HOST, Route, Scratch, Way, chosen};
use crate::wasi::{TRAP_STATUS, lift_for};

/// Each call with arguments that make it succeed. A number is itself, `L` a zero of 64 bits, and `n` a length
/// of one. The other words are pointers: to a type, or to a path of one letter. Descriptor 3 is a folder with
/// the file `f`, the folder `d` and the link `l`, and descriptor 4 is `f`.
const CALLS: &str = "args_get u32 argument; args_sizes_get u32 u32; environ_get u32 variable;
    environ_sizes_get u32 u32; clock_res_get 0 u64; clock_time_get 0 L u64; fd_advise 4 L L 0; fd_allocate 4 L L;
    fd_close 4; fd_datasync 4; fd_fdstat_get 4 fdstat; fd_fdstat_set_flags 4 0; fd_fdstat_set_rights 4 L L;
    fd_filestat_get 4 filestat; fd_filestat_set_size 4 L; fd_filestat_set_times 4 L L 0;
    fd_pread 4 iovec n L u32; fd_prestat_get 3 prestat; fd_prestat_dir_name 3 byte n; fd_pwrite 4 iovec n L u32;
    fd_read 4 iovec n u32; fd_readdir 3 byte n L u32; fd_renumber 4 4; fd_seek 4 L 0 u64; fd_sync 4;
    fd_tell 4 u64; fd_write 4 iovec n u32; path_create_directory 3 x n; path_filestat_get 3 0 f n filestat;
    path_filestat_set_times 3 0 f n L L 4; path_link 3 0 f n 3 x n; path_open 3 0 x n 1 L L 0 u32;
    path_readlink 3 l n byte n u32; path_remove_directory 3 d n; path_rename 3 f n 3 x n; path_symlink f n 3 x n;
    path_unlink_file 3 f n; poll_oneoff subscription event n u32; proc_exit 0; proc_raise 0; random_get byte n;
    sched_yield; sock_accept 4 0 u32; sock_recv 4 iovec n 0 u32 u16; sock_send 4 iovec n 0 u32; sock_shutdown 4 0";

const PAGE: u64 = 65536;
const MAX: u64 = u32::MAX as u64;
const MAX_PARAMETERS: usize = 9;
const NOTSOCK: i32 = 57;
/// Where the one good buffer of a list lies.
const BUFFER: u64 = 60000;

struct Call {
    name: &'static str,
    words: Vec<&'static str>,
}

fn calls() -> Vec<Call> {
    let parse = |text: &'static str| {
        let mut words = text.split_whitespace();
        Call { name: words.next().unwrap(), words: words.collect() }
    };
    CALLS.split(';').map(parse).collect()
}

fn is_pointer(word: &str) -> bool {
    !matches!(word, "L" | "n") && word.parse::<u64>().is_err()
}

impl Call {
    fn is_refused(&self) -> bool {
        self.name.starts_with("sock_")
    }

    fn types(&self) -> impl Iterator<Item = &'static str> {
        self.words.iter().map(|&word| if word == "L" { "i64" } else { "i32" })
    }

    fn import(&self) -> String {
        let (name, types) = (self.name, self.types().collect::<Vec<_>>().join(" "));
        let result = if name == "proc_exit" { "" } else { "(result i32)" };
        format!(r#"(import "wasi_snapshot_preview1" "{name}" (func ${name} (param {types}) {result}))"#)
    }

    fn good_arguments(&self) -> Vec<u64> {
        let value = |(nth, &word): (usize, &&str)| match word {
            "L" => 0,
            "n" => 1,
            _ => word.parse().unwrap_or(16384 + 4096 * nth as u64),
        };
        self.words.iter().enumerate().map(value).collect()
    }
}

/// A command that reads a `Trial` from its input, makes that call, and exits with its result.
fn driver(pages: u64) -> String {
    let imports: String = calls().iter().map(Call::import).collect();
    let choice = |(index, call): (usize, &Call)| {
        let load = |(nth, ty)| format!("({ty}.load (i32.const {}))", 32 + 8 * nth);
        let arguments: String = call.types().enumerate().map(load).collect();
        let chosen = format!("(i32.eq (i32.load (i32.const 24)) (i32.const {index}))");
        format!("(if {chosen} (then (call $proc_exit (call ${} {arguments}))))", call.name)
    };
    let has_pointers = |(_, call): &(usize, &Call)| call.words.iter().copied().any(is_pointer);
    let choices: String = calls().iter().enumerate().filter(has_pointers).map(choice).collect();
    let (growth, first_store) = (pages - 1, 32 + 8 * MAX_PARAMETERS);
    format!(
        r#"(module {imports} (memory (export "memory") 1) (data (i32.const 0) "\18\00\00\00\00\30\00\00f")
             (func (export "_start") (local $at i32)
               (drop (memory.grow (i32.const {growth})))
               (drop (call $path_open (i32.const 3) (i32.const 0) (i32.const 8) (i32.const 1) (i32.const 0)
                                      (i64.const 66) (i64.const 0) (i32.const 0) (i32.const 12)))
               (drop (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 12)))
               (local.set $at (i32.const {first_store}))
               (loop (if (i32.load (local.get $at)) (then
                 (i32.store8 (i32.load (local.get $at)) (i32.load offset=4 (local.get $at)))
                 (local.set $at (i32.add (local.get $at) (i32.const 8)))
                 (br 1))))
               {choices} unreachable))"#
    )
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Fits,
    Outside,
    Misaligned,
}

#[derive(Debug)]
struct Trial {
    /// Its place in `CALLS`.
    call: usize,
    arguments: Vec<u64>,
    /// The address and length of each buffer, for a call that takes a list of them.
    buffers: Vec<(u64, u64)>,
    verdict: Verdict,
}

/// A built driver, whose memory ends at `end`.
struct Bench {
    scratch: Scratch,
    calls: Vec<Call>,
    end: u64,
}

impl Bench {
    fn new(way: impl Into<Way>, pages: u64, options: &[&str]) -> Bench {
        let options = [options, &["--dir", "box::/", "--env", "A=1"]].concat();
        Bench {
            scratch: lift_for(way, driver(pages).as_bytes(), &options),
            calls: calls(),
            end: pages * PAGE,
        }
    }

    /// The size and alignment of what a pointer points to.
    fn layout(&self, word: &str) -> (u64, u64) {
        match word {
            "byte" | "f" | "d" | "l" | "x" => (1, 1),
            "argument" => (self.scratch.path("program").as_os_str().len() as u64 + 1, 1),
            "variable" => (4, 1),
            "u16" => (2, 2),
            "u32" => (4, 4),
            "u64" => (8, 8),
            "iovec" | "prestat" => (8, 4),
            "fdstat" => (24, 8),
            "event" => (32, 8),
            "subscription" => (48, 8),
            "filestat" => (64, 8),
            _ => panic!("{word} is not a pointer"),
        }
    }

    /// The values to try for the argument `nth`.
    fn values(&self, call: &Call, nth: usize) -> Vec<(u64, Verdict)> {
        let (good, end) = (call.good_arguments(), self.end);
        let mut values = Vec::new();
        if is_pointer(call.words[nth]) {
            let (size, alignment) = self.layout(call.words[nth]);
            values.push((end - size, Verdict::Fits));
            let outside = [end - size + alignment, end, 1 << 31, MAX + 1 - alignment];
            values.extend(outside.iter().filter(|&at| at + size > end).map(|&at| (at, Verdict::Outside)));
            values.extend((alignment > 1).then_some((good[nth] + alignment / 2, Verdict::Misaligned)));
        } else if call.words[nth] == "n" {
            let (start, size) = (good[nth - 1], self.layout(call.words[nth - 1]).0);
            // One too many, and those whose end or whose size in bytes wraps in 32 bits.
            let counts = [(end - start) / size + 1, (MAX + 1 - start) / size + 1, MAX / size + 2, MAX];
            values.extend(counts.map(|count| (count, Verdict::Outside)));
        }
        values.retain(|&(value, _)| value <= MAX);
        values.dedup();
        values
    }

    /// Lists with a buffer at or over the end. The last has more buffers than one system call is given.
    fn buffer_lists(&self) -> Vec<(Vec<(u64, u64)>, Verdict)> {
        let last = self.end - 1;
        let outside = [(last, 2), (MAX, 2), (BUFFER, MAX), (BUFFER, MAX + 2 - BUFFER)];
        let mut lists = vec![(vec![(last, 1)], Verdict::Fits)];
        lists.extend(outside.map(|buffer| (vec![buffer], Verdict::Outside)));
        lists.push(([vec![(BUFFER, 1); 100], vec![(last, 2)]].concat(), Verdict::Outside));
        lists
    }

    fn trials(&self) -> Vec<Trial> {
        let mut trials = Vec::new();
        for (index, call) in self.calls.iter().enumerate() {
            let mut add = |nth: usize, value, buffers, verdict| {
                let mut arguments = call.good_arguments();
                arguments[nth] = value;
                trials.push(Trial { call: index, arguments, buffers, verdict });
            };
            for (nth, &word) in call.words.iter().enumerate() {
                for (value, verdict) in self.values(call, nth) {
                    add(nth, value, vec![(BUFFER, 1)], verdict);
                }
                for (buffers, verdict) in self.buffer_lists().into_iter().filter(|_| word == "iovec") {
                    add(nth + 1, buffers.len() as u64, buffers, verdict);
                }
            }
        }
        trials
    }

    /// Words of 64 bits: the call, its arguments, and then pairs of an address and a byte to store there.
    fn input(&self, trial: &Trial) -> Vec<u8> {
        let mut words = [vec![trial.call as u64], trial.arguments.clone()].concat();
        words.resize(1 + MAX_PARAMETERS, 0);
        for (&word, &address) in self.calls[trial.call].words.iter().zip(&trial.arguments) {
            let bytes: Vec<u8> = match word {
                "iovec" => {
                    trial.buffers.iter().flat_map(|(at, size)| (at | size << 32).to_le_bytes()).collect()
                }
                "f" | "d" | "l" | "x" => word.into(),
                _ => continue,
            };
            words.extend((address..self.end).zip(bytes).map(|(at, byte)| at | u64::from(byte) << 32));
        }
        words.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    fn fill_box(&self) {
        if self.scratch.path("box").exists() {
            fs::remove_dir_all(self.scratch.path("box")).unwrap();
        }
        fs::create_dir(self.scratch.write("box/f", "text").path("box/d")).unwrap();
        symlink("f", self.scratch.path("box/l")).unwrap();
    }

    fn run(&self, trial: &Trial) {
        let call = &self.calls[trial.call];
        let ran = self.scratch.run_with_input("./program", &[], &self.input(trial));
        let expected = match trial.verdict {
            _ if call.is_refused() => (NOTSOCK, None),
            Verdict::Fits => (0, None),
            Verdict::Outside => (TRAP_STATUS, Some("wasm trap: out of bounds memory access")),
            Verdict::Misaligned => (TRAP_STATUS, Some("wasm trap: stopped by an imported function")),
        };
        assert_eq!((ran.status, ran.stderr.lines().next()), expected, "{} {trial:?}", call.name);
    }

    /// Runs one trial in every `stride`.
    fn check(&self, stride: usize) {
        let (fitting, faulty): (Vec<_>, Vec<_>) =
            self.trials().into_iter().step_by(stride).partition(|trial| trial.verdict == Verdict::Fits);
        self.fill_box();
        let survey = || self.scratch.run("find", &["box", "-printf", "%p %s %n %T@ %C@\n"]).ok();
        let before = survey();
        faulty.iter().for_each(|trial| self.run(trial));
        assert_eq!(survey(), before);
        for trial in &fitting {
            self.fill_box();
            self.run(trial);
        }
    }
}

#[test]
fn the_table_has_every_call() {
    let lines = runtime::portable::pieces().flat_map(|piece| piece.text.lines());
    let defined = |line: &'static str| Some(line.strip_prefix("bl_wasi_error bl__wasi_")?.split_once('(')?.0);
    let defined: BTreeSet<_> = lines.filter_map(defined).chain(["proc_exit"]).collect();
    assert_eq!(calls().iter().map(|call| call.name).collect::<BTreeSet<_>>(), defined);
}

#[test]
fn in_a_guarded_memory() {
    Bench::new(HOST, 2, &[]).check(1);
}

#[test]
fn with_bounds_checks() {
    Bench::new(HOST, 4, &["--bounds-checks"]).check(1);
}

/// Only here does a range that starts inside the memory end beyond 32 bits.
#[test]
fn in_a_memory_of_4_gib() {
    Bench::new(HOST, 65536, &[]).check(1);
}

#[test]
fn in_the_other_outputs() {
    let c_output = Way { target: HOST, route: Route::C(&["gcc"]) };
    let sample = [(c_output, 7), (Target::Aarch64Linux.into(), 29), (Target::X86_64Macos.into(), 13)];
    for (way, stride) in chosen(sample, sample.map(|(way, _)| (way, 3))) {
        Bench::new(way, 2, &[]).check(stride);
    }
}

/// Such a module cannot be told which call to make, so a host picks one by its name.
#[test]
fn without_a_memory() {
    let host = "#include <bootlift.h>
        #include <string.h>
        int main(int argc, char **argv) {
            if (bootlift_instantiate() == BOOTLIFT_OK)
                bootlift_fail(bootlift_call(bootlift_find(argv[1], strlen(argv[1])), 0, 0));
        }";
    let mut calls = calls();
    calls.retain(|call| !call.is_refused() && call.words.iter().copied().any(is_pointer));
    let export = |call: &Call| {
        let argument = |(ty, &word)| format!("({ty}.const {})", u8::from(word == "n"));
        let arguments: String = call.types().zip(&call.words).map(argument).collect();
        format!(r#"(func (export "{0}") (drop (call ${0} {arguments})))"#, call.name)
    };
    let module: String = calls.iter().map(Call::import).chain(calls.iter().map(export)).collect();
    let scratch = Scratch::new();
    scratch.write("host.c", host).write("m.wat", module);
    for checks in [&[][..], &["--bounds-checks"]] {
        scratch.build(&[&["host.c", "m.wat", "--sandbox", "--env", "A=1"], checks].concat());
        for call in &calls {
            scratch.run("./program", &[call.name]).fails(TRAP_STATUS, &["out of bounds memory access"]);
        }
    }
}
