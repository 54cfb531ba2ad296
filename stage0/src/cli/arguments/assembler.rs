//! The flags of GNU as, as `as` is given them or as `-Wa,` passes them on.

use super::parser::{Applied, Parser, add, listed, number, set};
use crate::options::{Language, Query, Role};

pub const HELP: &str = "\
Usage: as [OPTIONS] [FILE]
  -o FILE                  the object; default: a.out
  -I DIR                   search DIR for what .include and .incbin name
  --defsym NAME=NUMBER     define a constant
  -msyntax=intel           start in Intel's syntax
  -g, --gdwarf-N           describe the source's lines to a debugger
  --MD FILE                also write a makefile rule
  --target=TRIPLE          the machine and system; default: this one
  @FILE                    read arguments from FILE
";

/// Flags that ask for what the assembler does anyway, or only tune its output's size and its messages. It knows
/// every instruction whatever the processor is said to be. A star matches any ending.
const HARMLESS: &str = "\
    --64 -EL -J -O* -Qn -Qy -W -f --compress-debug-sections* --fatal-warnings --generate-missing-build-notes=* \
    --gdwarf* --gen-debug -g --no-warn --nocompress-debug-sections --noexecstack --size-check=* --traditional-format \
    --warn -mabi=lp64 -malign-branch* -march=* -mbig-obj -mbranches-within-32B-boundaries -mcpu=* -mnaked-reg \
    -mrelax-relocations=* -mshared -mtune=* -mx86-used-note=*";

const WITH_VALUE: [&str; 5] = ["-o", "-I", "--defsym", "--MD", "--target"];

pub fn words(parser: &mut Parser, words: &str) -> Applied {
    words.split(',').try_for_each(|text| word(parser, text))
}

pub fn word(parser: &mut Parser, word: &str) -> Applied {
    if let Some(name) = parser.waiting_in_assembler.take() {
        return with_value(parser, name, word);
    }
    for name in WITH_VALUE {
        match word.strip_prefix(name) {
            Some("") => return set(&mut parser.waiting_in_assembler, Some(name)),
            Some(value) if !name.starts_with("--") => return with_value(parser, name, value),
            Some(value) if value.starts_with('=') => return with_value(parser, name, &value[1..]),
            _ => {}
        }
    }
    let (is_own, options) = (parser.command.role == Role::As, &mut parser.command.options);
    match word {
        "--version" => set(&mut parser.command.query, Some(Query::AssemblerVersion)),
        "--help" => set(&mut parser.command.query, Some(Query::AssemblerHelp)),
        "-v" | "-V" => Ok(()),
        "-msyntax=att" | "-msyntax=intel" => set(&mut options.assembler.intel, word.ends_with("intel")),
        _ if is_own && listed("-g --gen-debug --gdwarf*", word) => set(&mut options.debug, true),
        _ if is_own && (!word.starts_with('-') || listed("- --", word)) => {
            parser.input(if word == "--" { "-" } else { word }, Some(Language::Assembly));
            Ok(())
        }
        _ if listed(HARMLESS, word) => Ok(()),
        _ => Err("not supported".into()),
    }
}

fn with_value(parser: &mut Parser, name: &str, value: &str) -> Applied {
    let command = &mut parser.command;
    match name {
        "-o" => set(&mut command.output, Some(value.into())),
        "-I" => add(&mut command.options.assembler.include_dirs, value),
        "--target" => set(&mut parser.target, Some(value.into())),
        "--MD" => {
            set(&mut command.makefile.wanted, true).and(set(&mut command.makefile.path, Some(value.into())))
        }
        _ => {
            let (name, digits) = value.split_once('=').ok_or("expected NAME=NUMBER")?;
            let negated = |digits| number(digits).map(u64::wrapping_neg);
            let bits = digits.strip_prefix('-').map_or_else(|| number(digits), negated)?;
            add(&mut command.options.assembler.constants, (name.to_string(), bits as i64))
        }
    }
}

/// `-masm=`
pub fn syntax(parser: &mut Parser, name: &str) -> Applied {
    match name {
        "att" | "intel" => set(&mut parser.command.options.assembler.intel, name == "intel"),
        _ => Err("expected att or intel".into()),
    }
}

pub fn finish(parser: &mut Parser) -> Applied {
    let (role, options) = (parser.command.role, &parser.command.options);
    let has_c = options
        .inputs
        .iter()
        .any(|it| matches!(it.named_language(), Some(Language::C | Language::PreprocessedC)));
    match (parser.waiting_in_assembler, options.inputs.len()) {
        (Some(name), _) => Err(format!("the assembler's '{name}' must be followed by a value")),
        // A statement's operands would be taken in the other order.
        _ if options.assembler.intel && has_c => {
            Err("'-masm=intel' applies only to files of assembly; in C, use .intel_syntax".into())
        }
        (_, 0) if role == Role::As => word(parser, "-"),
        (_, 2..) if role == Role::As => Err("the assembler takes one file".into()),
        _ => Ok(()),
    }
}
