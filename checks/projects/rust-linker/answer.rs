//! rustc loads a macro's library, and finds its description in a section that the linker must pass on.

extern crate proc_macro;

#[proc_macro]
pub fn answer(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    "42".parse().expect("it is a number")
}
