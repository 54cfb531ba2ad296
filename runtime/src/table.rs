//! Tables of strings as one text, which unlike a slice of them costs no pointers and no relocations.
//!
//! The build script has this file too, and uses the half that the crate does not.
#![allow(dead_code)]

const END_OF_FIELD: char = '\x1f';
const END_OF_ROW: char = '\x1e';

pub fn encode<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> String {
    rows.map(|row| format!("{}{END_OF_ROW}", row.join(&END_OF_FIELD.to_string()))).collect()
}

pub fn decode<const N: usize>(text: &str) -> impl Iterator<Item = [&str; N]> {
    text.split_terminator(END_OF_ROW).map(|row| {
        let mut fields = row.split(END_OF_FIELD);
        [(); N].map(|()| fields.next().expect("the row has the fields that were written"))
    })
}
