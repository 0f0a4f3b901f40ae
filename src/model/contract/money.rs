//! Money, in whole minor units.

const IN_LAKHS: [&str; 5] = ["INR", "NPR", "BDT", "BTN", "PKR"];

/// Shares are in parts per million, so a percentage has this many decimals.
pub const PCT_DECIMALS: u32 = 4;
pub const WHOLE_PPM: i64 = 1_000_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Currency {
    pub code: String,
    pub decimals: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sum {
    Minor(i64),
    PpmOfFee(i64),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Caps {
    pub deduction: Option<Sum>,
    pub bonus: Option<Sum>,
}

impl Sum {
    pub fn minor(self) -> Option<i64> {
        match self {
            Self::Minor(minor) => Some(minor),
            Self::PpmOfFee(_) => None,
        }
    }

    pub fn ppm(self) -> Option<i64> {
        match self {
            Self::Minor(_) => None,
            Self::PpmOfFee(ppm) => Some(ppm),
        }
    }
}

impl Currency {
    /// `125700.00`.
    pub fn decimal(&self, minor: i64) -> String {
        decimal(minor, self.decimals)
    }

    pub fn thousandths_in_minor(&self) -> i64 {
        10_i64.pow(3 - self.decimals)
    }

    pub fn grouped(&self, minor: i64) -> String {
        grouped(&self.decimal(minor), &self.code)
    }

    /// `INR 1,25,700.00`.
    pub fn spoken(&self, minor: i64) -> String {
        format!("{} {}", self.code, self.grouped(minor))
    }
}

fn decimal(units: i64, decimals: u32) -> String {
    let sign = if units < 0 { "-" } else { "" };
    let digits = format!(
        "{:0>width$}",
        units.unsigned_abs(),
        width = decimals as usize + 1
    );
    let (whole, fraction) = digits.split_at(digits.len() - decimals as usize);
    format!("{sign}{whole}.{fraction}")
        .trim_end_matches('.')
        .to_owned()
}

/// `0.05%`.
pub fn percentage(ppm: i64) -> String {
    format!(
        "{}%",
        decimal(ppm, PCT_DECIMALS)
            .trim_end_matches('0')
            .trim_end_matches('.')
    )
}

/// Whether a decimal is zero.
pub fn is_nothing(decimal: &str) -> bool {
    decimal.trim_matches(['0', '.', '-']).is_empty()
}

/// `1,250.5` from thousandths.
pub fn units(thousandths: i64) -> String {
    let text = decimal(thousandths, 3);
    grouped(text.trim_end_matches('0').trim_end_matches('.'), "")
}

/// `-1250000.00` as `-1,250,000.00`, or in a currency of lakhs and crores as `-12,50,000.00`.
pub fn grouped(decimal: &str, currency: &str) -> String {
    let (sign, digits) = decimal.split_at(usize::from(decimal.starts_with('-')));
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let (high, low) = whole.as_bytes().split_at(whole.len().saturating_sub(3));
    let width = if IN_LAKHS.contains(&currency) { 2 } else { 3 };
    let groups = high.rchunks(width).rev().chain([low]);
    format!(
        "{sign}{}{fraction}",
        Vec::from_iter(groups.map(String::from_utf8_lossy)).join(",")
    )
}

/// `12.5` in hundredths is 1250. `None` for a negative number, and for one with more decimals than that.
pub fn exactly(text: &str, decimals: u32) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits = format!("{whole}{fraction:0<width$}", width = decimals as usize);
    let is_plain = !whole.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    digits
        .parse()
        .ok()
        .filter(|_| is_plain && fraction.len() <= decimals as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_read_and_written_without_rounding() {
        assert_eq!(
            ["0.07", "1.10", "200", "0.125", "-1", "1e3", ""].map(|text| exactly(text, 2)),
            [Some(7), Some(110), Some(20_000), None, None, None, None]
        );
        assert_eq!(
            [decimal(-5, 2), decimal(1200, 0), decimal(1, 3)],
            ["-0.05", "1200", "0.001"]
        );
        assert_eq!(
            [percentage(500), percentage(WHOLE_PPM), percentage(0)],
            ["0.05%", "100%", "0%"]
        );
        assert_eq!(grouped("-1234567.50", "EUR"), "-1,234,567.50");
        assert_eq!(
            ["0.50", "999", "1000", "100000", "-123456789.50"].map(|amount| grouped(amount, "INR")),
            ["0.50", "999", "1,000", "1,00,000", "-12,34,56,789.50"]
        );
    }
}
