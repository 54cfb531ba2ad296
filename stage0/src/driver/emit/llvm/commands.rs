//! The arguments of LLVM's two tools.

use backend_llvm::Addressing;
use ir::{Arch, Decls};

use super::remarks;
use crate::driver::plan::LlvmForm;
use crate::options::{Level, Options};

/// None for a tool that does not run.
#[derive(Debug)]
pub struct Commands {
    pub opt: Option<Vec<&'static str>>,
    pub llc: Option<Vec<&'static str>>,
}

impl Commands {
    pub fn new(options: &Options, form: LlvmForm, addressing: Addressing, decls: &Decls) -> Commands {
        let ends_as_ir = form == LlvmForm::OptimizedIr;
        Commands {
            opt: (ends_as_ir || options.level != Level::O0).then(|| of_opt(options, ends_as_ir)),
            llc: (!ends_as_ir).then(|| of_llc(options, form, addressing, decls)),
        }
    }
}

fn of_opt(options: &Options, writes_text: bool) -> Vec<&'static str> {
    let passes = match options.level {
        Level::O0 => "-passes=default<O0>",
        Level::O1 => "-passes=default<O1>",
        // For size it is the functions' `optsize` that counts.
        Level::O2 | Level::Os => "-passes=default<O2>",
        Level::O3 => "-passes=default<O3>",
    };
    let remarks = remarks::ARGUMENTS.into_iter().filter(|_| options.llvm.remarks);
    [passes, if writes_text { "-S" } else { "-f" }].into_iter().chain(remarks).collect()
}

fn of_llc(options: &Options, form: LlvmForm, addressing: Addressing, decls: &Decls) -> Vec<&'static str> {
    let level = match options.level {
        Level::O0 => "-O0",
        Level::O1 => "-O1",
        Level::O2 | Level::Os => "-O2",
        Level::O3 => "-O3",
    };
    let (is_fixed, is_x86) = (addressing == Addressing::Fixed, options.target.arch() == Arch::X86_64);
    let conditions = [
        (true, level),
        (true, if form == LlvmForm::Listing { "-filetype=asm" } else { "-filetype=obj" }),
        (true, if is_fixed { "-relocation-model=static" } else { "-relocation-model=pic" }),
        // The link drops what every part has inlined.
        (true, "-function-sections"),
        (true, "-data-sections"),
        // A trap before the prologue would leave its caller out of the backtrace.
        (options.level == Level::O1, "-enable-shrink-wrap=false"),
        // Or a branch would skip even a volatile load that only a `select` uses, and so its trap.
        (is_x86, "-x86-cmov-converter-force-mem-operand=false"),
        // The quick selector lets the offsets of a short copy wrap around at 2 GiB.
        (options.level == Level::O0 && is_x86, "-fast-isel=false"),
        (decls.unwinds, "-emit-dwarf-unwind=always"),
        // A handler must find the stack pointer as the call left it, so arguments are never pushed.
        (decls.unwinds && is_x86, "-no-x86-call-frame-opt"),
    ];
    conditions.into_iter().filter(|&(holds, _)| holds).map(|(_, word)| word).collect()
}
