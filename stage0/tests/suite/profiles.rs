//! Profile-guided builds: that the counts arrive, and that no profile changes what a program does.

use ir::Target;

use crate::programs::{build_c_program, expected_output, fetched};
use crate::support::{HOST, Ran, Random, Route, Scratch, TESTS, Way, assert_holds, chosen};

const USE: &str = "--use-profile=bootlift.profile";
const FILES: [&str; 2] = ["guided.c", "mix.c"];
const TARGETS: [Target; 4] =
    [Target::X86_64Linux, Target::Aarch64Linux, Target::X86_64Macos, Target::Aarch64Macos];
const LLVM: Way = Way { target: HOST, route: Route::Llvm };
const TRAP_STATUS: i32 = 134;

fn scratch(way: impl Into<Way>) -> Scratch {
    let scratch = Scratch::on(way);
    for name in ["guided.c", "mix.c", "guided.wat"] {
        scratch.write(name, std::fs::read(format!("{TESTS}/profiles/{name}")).unwrap());
    }
    scratch
}

fn build(scratch: &Scratch, inputs: &[&str], options: &[&str]) {
    scratch.build(&[inputs, options, &["--verify"]].concat());
}

/// The statuses and outputs on the paths of training, and on the others.
fn behaviour(scratch: &Scratch) -> [(i32, String); 2] {
    [&[][..], &["other"]]
        .map(|arguments| scratch.run("./program", arguments))
        .map(|it| (it.status, it.stdout))
}

/// Leaves a profile of one run, and gives the behaviour of a plain build.
fn train(scratch: &Scratch, inputs: &[&str]) -> [(i32, String); 2] {
    build(scratch, inputs, &[]);
    let expected = behaviour(scratch);
    build(scratch, inputs, &["--profile"]);
    let Ran { status, stdout, stderr } = scratch.run("./program", &[]);
    assert_eq!((status, stdout, stderr), (expected[0].0, expected[0].1.clone(), String::new()));
    expected
}

/// The IR, which the profile must fit.
fn guided_ir(scratch: &Scratch, arguments: &[&str]) -> String {
    let printed = scratch.bootlift(&[arguments, &[USE, "--emit=ir"]].concat());
    assert_eq!(printed.stderr, "");
    printed.ok()
}

#[test]
fn programs_behave_alike_on_every_target() {
    for way in TARGETS.map(Way::from).into_iter().chain([LLVM]) {
        for inputs in [&FILES[..], &["guided.wat"]] {
            let scratch = scratch(way);
            let expected = train(&scratch, inputs);
            build(&scratch, inputs, &[USE]);
            assert_eq!(behaviour(&scratch), expected, "{way:?} {inputs:?}");
        }
    }
}

#[test]
fn one_profile_suits_every_level_and_back_end() {
    let scratch = scratch(HOST);
    let expected = train(&scratch, &FILES);
    let settings = ["-O0", "-O1", "-O3", "-Os", "--registers=6", "-fstack-protector-all", "--backend=llvm"];
    for setting in settings {
        let built = scratch.bootlift(&[&FILES[..], &[USE, setting, "--verify", "-o", "program"]].concat());
        assert_eq!((built.status, &*built.stderr), (0, ""), "{setting}");
        assert_eq!(behaviour(&scratch), expected, "{setting}");
    }
}

#[test]
fn counts_reach_the_ir() {
    let scratch = scratch(HOST);
    train(&scratch, &FILES);
    scratch.run("./program", &[]).ok();
    let text = guided_ir(&scratch, &["guided.c"]);
    assert_holds(
        &text,
        &["calls 2 calls_setjmp {", "internal calls 0 {", " cold:", "weight 7501", "weight 2501"],
    );
    // The usual targets are tested for and inlined, but for the variadic one.
    assert_holds(&text, &[", @usual\n", ", @second\n", ", @halves\n", ", @spoil\n"]);
    for absent in [", @unseen\n", ", @sum\n", ", @thirds\n", "call @usual", "call @halves"] {
        assert!(!text.contains(absent), "{absent} in:\n{text}");
    }
    let place = |name: &str| text.find(&format!("\nfunc @{name}(")).unwrap();
    assert!(place("main") < place("unseen"));
}

#[test]
fn a_module_inlines_through_its_table() {
    let scratch = scratch(HOST);
    assert_eq!(train(&scratch, &["guided.wat"])[1].0, TRAP_STATUS);
    let text = scratch.bootlift(&[USE, "--emit=ir", "guided.wat"]).ok();
    assert!(text.contains(", @usual\n") && !text.contains("call @usual"), "{text}");
    scratch.bootlift(&[USE, "--verify", "-c", "guided.wat"]).ok();
}

#[test]
fn objects_count_for_themselves() {
    for (libc, output) in
        [("--libc=bundled", "mix.o"), ("--libc=system", "mix.o"), ("--libc=system", "./mix.so")]
    {
        let scratch = scratch(HOST);
        let run = |option| {
            let form = if output == "mix.o" { "-c" } else { "-shared" };
            for words in [&["-c", "guided.c"][..], &[form, "mix.c", "-o", output]] {
                let built = scratch.bootlift(&[words, &[libc, option, "--verify"]].concat());
                assert_eq!((built.status, &*built.stderr), (0, ""), "{libc} {option} {output}");
            }
            scratch.build(&[libc, "guided.o", output]).run("./program", &[]).ok()
        };
        assert_eq!(run("--profile"), run(USE));
        assert_holds(&guided_ir(&scratch, &[libc, "mix.c"]), &["calls 14500 {"]);
    }
}

#[test]
fn threads_that_still_run_do_not_spoil_the_file() {
    let source = "#include <pthread.h>
        volatile int turns;
        static void *spin(void *nothing) { for (;;) turns++; }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, spin, 0); while (turns < 1000); }";
    let scratch = Scratch::new();
    scratch.write("spin.c", source).build_and_run(&["--profile", "spin.c"]).ok();
    guided_ir(&scratch, &["spin.c"]);
}

#[test]
fn a_stale_profile_is_reported() {
    let scratch = scratch(HOST);
    let expected = train(&scratch, &FILES);
    let source = String::from_utf8(scratch.read("mix.c")).unwrap();
    scratch
        .write("mix.c", source.replace("return value %", "if (hash == 1) return value + 31; return value %"));
    scratch
        .bootlift(&[&FILES[..], &[USE, "-o", "program"]].concat())
        .fails(0, &["is out of date for `mix`; train"]);
    assert_eq!(behaviour(&scratch), expected);
    scratch.bootlift(&[USE, "guided.wat"]).fails(0, &["'bootlift.profile' has counts for only"]);
}

#[test]
fn a_damaged_profile_is_refused() {
    let scratch = scratch(HOST);
    train(&scratch, &FILES);
    let good = scratch.read("bootlift.profile");
    let changed = |at: usize| [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat();
    let cases = [
        (good[..good.len() - 8].to_vec(), "is damaged"),
        (good[..good.len() - 3].to_vec(), "is damaged"),
        (good[..16].to_vec(), "is damaged"),
        ([&good[..], &[0; 8]].concat(), "is damaged"),
        (changed(15), "is damaged"),
        (changed(good.len() / 2), "is damaged"),
        (changed(7), "a later release"),
        (changed(0), "is not a profile"),
        (Vec::new(), "is not a profile"),
    ];
    for (bytes, problem) in cases {
        scratch
            .write("bad", bytes)
            .bootlift(&["--use-profile=bad", "-c", "mix.c"])
            .fails(1, &["'bad'", problem]);
    }
    scratch.bootlift(&["--use-profile=none", "-c", "mix.c"]).fails(1, &["none", "cannot read"]);
    scratch.bootlift(&["--use-profile=none", "-E", "mix.c"]).ok();
}

/// A profile of one part, with any counts and with any function as each target.
fn scrambled(profile: &[u8], random: &mut Random) -> Vec<u8> {
    const COUNTS: [u64; 7] = [0, 1, 50, 100_000, 1 << 32, 1 << 45, u64::MAX];
    const SITE_WORDS: usize = 17;
    let mut words: Vec<u64> = profile.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
    let (mut at, mut keys, kinds) = (3, Vec::new(), 4 + random.below(4));
    while at < words.len() {
        let sites = at + 4 + words[at + 2] as usize;
        let end = sites + SITE_WORDS * words[at + 3] as usize;
        keys.push(words[at + 1]);
        for (nth, word) in words.iter_mut().enumerate().take(end).skip(at + 4) {
            let is_target = nth >= sites && (nth - sites) % SITE_WORDS % 2 == 1;
            *word = if is_target { keys[random.below(keys.len())] } else { COUNTS[random.below(kinds)] };
        }
        at = end;
    }
    words[2] = words[3..]
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3));
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn wrong_counts_make_no_wrong_program() {
    for inputs in [&FILES[..], &["guided.wat"]] {
        let scratch = scratch(HOST);
        let (expected, profile) = (train(&scratch, inputs), scratch.read("bootlift.profile"));
        for seed in chosen(1..9, 1..200) {
            scratch.write("wrong", scrambled(&profile, &mut Random::new(seed)));
            build(&scratch, inputs, &["--use-profile=wrong"]);
            assert_eq!(behaviour(&scratch), expected, "{inputs:?} seed {seed}");
        }
    }
}

#[test]
fn real_programs_are_the_same_on_any_number_of_threads() {
    for name in chosen(["lua"], ["lua", "sqlite", "zlib", "bzip2"]) {
        let trained = build_c_program(name, HOST.into(), &["-O2", "--profile"]);
        assert_eq!(trained.run("./program", &[]).ok(), expected_output(name));
        let option = format!("--use-profile={}", trained.path("bootlift.profile").display());
        let [one, many] =
            ["-j1", "-j4"].map(|jobs| build_c_program(name, HOST.into(), &["-O2", &option, jobs]));
        assert!(one.read("program") == many.read("program"), "{name}");
        assert_eq!(one.run("./program", &[]).ok(), expected_output(name));

        let (scratch, module) = (Scratch::new(), fetched(&format!("{name}.wasm")));
        for option in ["--profile", USE] {
            assert_eq!(
                scratch.build_and_run(&[&module, option]).ok(),
                expected_output(name),
                "{name} {option}"
            );
        }
    }
}
