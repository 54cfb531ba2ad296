//! The ways in which the scripts are compiled.

use std::env;

use bootlift::Level;
use bootlift::options::{Backend, Cpu};
use ir::Target;

/// A sample takes one script in this many.
const SAMPLE_STRIDE: usize = 4;
/// Each module starts two of LLVM's tools, so its samples are smaller.
const LLVM_SAMPLE_STRIDE: usize = 24;

/// Names a bootlift that runs on AArch64, as `scripts/build-aarch64` makes one.
pub const AARCH64_BUILD: &str = "BOOTLIFT_AARCH64";

const SANITIZER: &[&str] = &["gcc", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"];

/// One way to compile.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub target: Target,
    pub level: Level,
    pub backend: Backend,
    pub cpu: Cpu,
    pub position_independent: bool,
    pub bounds_checks: bool,
    /// Each module goes through `bootlift run`, which compiles its functions at their first calls.
    pub on_demand: bool,
    /// The words of the command that builds C output. Without any, the code is our own.
    pub c_compiler: &'static [&'static str],
    /// One script in this many is run.
    pub stride: usize,
    /// Its place among the settings that are run.
    number: usize,
}

impl Setting {
    /// The options that would ask for it.
    pub fn name(&self) -> String {
        let words = [
            (self.on_demand, "run".to_owned()),
            (true, format!("-{:?}", self.level)),
            (self.backend == Backend::Llvm, "--backend=llvm".to_owned()),
            (self.target != Target::default(), format!("--target={}", self.target)),
            (self.cpu == Cpu::V1, "-march=x86-64".to_owned()),
            (self.cpu == Cpu::V3, "-march=x86-64-v3".to_owned()),
            (self.position_independent, "-fPIC".to_owned()),
            (self.bounds_checks, "--bounds-checks".to_owned()),
            (!self.c_compiler.is_empty(), format!("--emit=c | {}", self.c_compiler.join(" "))),
        ];
        words
            .into_iter()
            .filter_map(|(is_given, word)| is_given.then_some(word))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Only one setting checks what none can change: the refusals, and that modules which nothing calls
    /// start.
    pub fn is_thorough(&self) -> bool {
        self.number == 0 && self.backend == Backend::Native
    }

    /// Different samples take different scripts.
    pub fn choose<'a, T>(&self, scripts: &'a [T]) -> impl Iterator<Item = &'a T> + use<'a, T> {
        scripts.iter().skip(self.number % self.stride).step_by(self.stride)
    }

    /// Some settings change only how memory is reached.
    pub fn bears_on(&self, script: &str) -> bool {
        !(self.position_independent || self.bounds_checks) || script.contains("(memory")
    }
}

pub fn settings() -> Vec<Setting> {
    let only = env::var("SPEC_SETTING").ok();
    let is_full = only.is_some() || env::var_os("BOOTLIFT_FULL").is_some_and(|value| value == "1");
    let whole = Setting { level: Level::O2, stride: 1, ..Setting::default() };
    let x86 = Setting { stride: if is_full { 1 } else { SAMPLE_STRIDE }, ..whole };
    let (v3, aarch64) = (Setting { cpu: Cpu::V3, ..x86 }, Setting { target: Target::Aarch64Linux, ..x86 });
    let unoptimized = |setting| Setting { level: Level::O0, ..setting };
    let checked = |setting| Setting { bounds_checks: true, ..setting };
    let llvm = |target, is_whole| {
        let stride = if is_whole { 1 } else { LLVM_SAMPLE_STRIDE };
        Setting { backend: Backend::Llvm, level: Level::O3, target, stride, ..whole }
    };
    let mut settings = vec![
        whole,
        unoptimized(x86),
        v3,
        Setting { cpu: Cpu::V1, ..x86 },
        aarch64,
        checked(x86),
        Setting { position_independent: true, ..x86 },
        llvm(Target::X86_64Linux, is_full),
        Setting { c_compiler: &["tcc"], ..x86 },
        Setting { on_demand: true, ..x86 },
    ];
    if env::var_os(AARCH64_BUILD).is_some() {
        settings.push(Setting { on_demand: true, ..aarch64 });
    }
    // These take minutes, so they run only when asked for.
    let slow: [&[&str]; 3] = [&["gcc", "-O2"], &["clang-19", "-O2"], SANITIZER];
    let is_named = |words: &&[&str]| only.as_ref().is_some_and(|only| only.contains(words[0]));
    settings.extend(slow.into_iter().filter(is_named).map(|c_compiler| Setting { c_compiler, ..x86 }));
    if is_full {
        settings.push(llvm(Target::Aarch64Linux, only.is_some()));
        settings.extend([unoptimized(v3), unoptimized(aarch64), checked(aarch64)]);
    }
    // A whole name means that setting alone.
    let is_exact = settings.iter().any(|setting| Some(setting.name()) == only);
    let only = only.unwrap_or_default();
    settings.retain(|setting| if is_exact { setting.name() == only } else { setting.name().contains(&only) });
    settings.into_iter().enumerate().map(|(number, setting)| Setting { number, ..setting }).collect()
}
