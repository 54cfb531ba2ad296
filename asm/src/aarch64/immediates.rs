//! The immediates that are not plain numbers. The code generator makes them too.

/// The fields `N`, `immr` and `imms` of a logical instruction: a rotated run of ones, repeated.
pub fn bitmask(value: u64, is_wide: bool) -> Option<u32> {
    let value = if is_wide { value } else { (value & 0xffff_ffff) * 0x1_0000_0001 };
    if value == 0 || value == u64::MAX {
        return None;
    }
    // Turns a run to the bottom. The next one, if any, tells the period.
    let turn = (value & !value.rotate_left(1)).trailing_zeros();
    let turned = value.rotate_right(turn);
    let ones = turned.trailing_ones();
    let period = (ones + (turned >> ones).trailing_zeros()).min(64);
    if value.rotate_right(period) != value {
        return None;
    }
    let (rotation, lengths) = (turn.wrapping_neg() % period, (2 * period).wrapping_neg() & 63 | (ones - 1));
    Some((period / 64) << 22 | rotation << 16 | lengths << 10)
}

/// The eight bits of a float with four bits of fraction and three of exponent.
pub fn float_immediate(bits: u64, is_double: bool) -> Option<u32> {
    let (dropped, repeated) = if is_double { (48, 8) } else { (19, 5) };
    let (kept, high) = (bits >> dropped & 63, bits >> (dropped + 6));
    let (sign, exponent) = (high >> (repeated + 1), high & ((2 << repeated) - 1));
    let fits =
        bits.trailing_zeros() >= dropped && (exponent == 1 << repeated || exponent == (1 << repeated) - 1);
    fits.then_some((sign << 7 | (exponent & 1) << 6 | kept) as u32)
}
