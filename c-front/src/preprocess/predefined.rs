//! The text that is read before the main file: predefined macros, then `-D`, `-U` and `-include`.

use std::fmt::Write;

use ir::{System, Target};

use super::{Define, Options};

/// We claim to be the last gcc whose common features we have. Of the next, headers expect `copy` and NEON's types.
const COMMON: &str = concat!(
    "#define __bootlift__ 1\n#define __VERSION__ \"bootlift ",
    env!("CARGO_PKG_VERSION"),
    "\"\n",
    include_str!("predefined/common.h"),
    include_str!("predefined/interchange.h")
);

/// The texts of these files of `predefined/`, joined.
macro_rules! files {
    ($($name:literal),*) => { concat!($(include_str!(concat!("predefined/", $name, ".h"))),*) };
}

fn of_target(target: Target) -> &'static str {
    match target.settled() {
        Target::X86_64Linux => files!("lp64", "linux", "x86_64", "x87", "wide-exponent", "wchar-signed"),
        Target::X86_64Macos => files!("lp64", "macos", "x86_64", "x87", "wide-exponent", "wchar-signed"),
        Target::Aarch64Linux => {
            files!("lp64", "linux", "aarch64", "wide-exponent", "binary128", "wchar-unsigned")
        }
        Target::Aarch64Macos => files!("lp64", "macos", "aarch64", "aarch64-macos", "wchar-signed"),
        Target::Wasm32Wasi => files!("wasm32-wasip1", "binary128"),
    }
}

pub fn prologue(options: &Options) -> String {
    let mut text = COMMON.to_string() + of_target(options.target);
    let mut define = |name: &str, value: &str| {
        let _ = writeln!(text, "#define {name} {value}");
    };
    match options.standard.year {
        1999 => define("__STDC_VERSION__", "199901L"),
        2011 => define("__STDC_VERSION__", "201112L"),
        2017 => define("__STDC_VERSION__", "201710L"),
        2023 => define("__STDC_VERSION__", "202311L"),
        _ => {}
    }
    define(if options.standard.year >= 1999 { "__GNUC_STDC_INLINE__" } else { "__GNUC_GNU_INLINE__" }, "1");
    if !options.standard.gnu {
        define("__STRICT_ANSI__", "1");
    } else if options.target.system() == System::Linux {
        define("linux", "1");
        define("unix", "1");
    }
    if !options.char_is_signed() {
        define("__CHAR_UNSIGNED__", "1");
    }

    for define in &options.defines {
        // The blank line keeps a value that ends in a backslash from swallowing the next definition.
        let _ = match define {
            Define::Set(definition) => {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                writeln!(text, "#define {name} {}\n", value.lines().next().unwrap_or_default())
            }
            Define::Unset(name) => writeln!(text, "#undef {name}"),
        };
    }
    for path in &options.forced_includes {
        let _ = writeln!(text, "#include \"{path}\"");
    }
    text
}

/// The values of `__DATE__` and `__TIME__`, in UTC.
pub fn date_and_time(timestamp: u64) -> (String, String) {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    const END_OF_9999: u64 = 253_402_300_799;
    const SECONDS_IN_DAY: u64 = 24 * 60 * 60;
    let timestamp = timestamp.min(END_OF_9999);
    let (mut day, second) = (timestamp / SECONDS_IN_DAY, timestamp % SECONDS_IN_DAY);
    let (mut year, mut month) = (1970, 0);
    loop {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            break;
        }
        day -= length;
        month = (month + 1) % 12;
        year += u32::from(month == 0);
    }
    let date = format!("\"{} {:2} {year}\"", MONTHS[month], day + 1);
    (date, format!("\"{:02}:{:02}:{:02}\"", second / 3600, second / 60 % 60, second % 60))
}
