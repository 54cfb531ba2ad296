//! The assembler, as far as an object. The second file is what `.include` and `.incbin` read.

use asm::{Options, Role};
use ir::Target;

use crate::{has_bit, unpack};

pub fn assembler(input: &[u8]) {
    let (choice, files) = unpack(input);
    let targets = [Target::X86_64Linux, Target::Aarch64Linux, Target::X86_64Macos, Target::Aarch64Macos];
    let read_file = |_: &str| files.get(1).map(|it| it.to_vec()).ok_or(std::io::ErrorKind::NotFound.into());
    let options = Options {
        target: targets[usize::from(choice) % targets.len()],
        role: if has_bit(choice, 4) { Role::FileScope } else { Role::File },
        intel: has_bit(choice, 2),
        describes_lines: has_bit(choice, 3),
        read_file: Some(&read_file),
        definitions: None,
    };
    if let Ok((assembly, _)) = asm::assemble(&options, "input.s", files[0]) {
        _ = assembly.object();
    }
}
