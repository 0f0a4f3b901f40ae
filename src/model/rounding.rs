//! Rounding for answers: one decimal, half away from zero, worked in integers so that no tie is misjudged.

/// `numerator / denominator` to one decimal. The denominator must be positive.
pub fn tenths(numerator: i64, denominator: i64) -> f64 {
    let numerator = i128::from(numerator);
    let denominator = i128::from(denominator.max(1));
    let rounded = (numerator.abs() * 20 + denominator) / (2 * denominator);
    (rounded * numerator.signum()) as f64 / 10.0
}

pub fn minutes(seconds: impl Into<i64>) -> f64 {
    tenths(seconds.into(), 60)
}

/// A share in percent; `None` of nothing.
pub fn percent(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| tenths(part as i64 * 100, whole as i64))
}

/// A computed proportion in percent.
pub fn percent_of_one(proportion: f64) -> f64 {
    // Adding zero turns -0.0 into 0.0.
    (proportion * 1000.0).round() / 10.0 + 0.0
}

/// To four decimals, and never down: 0.05004 is not 0.05.
pub fn p_value(p: f64) -> f64 {
    (p * 10_000.0).ceil() / 10_000.0
}

/// A price in millionths, for comparing.
pub fn price(text: &str) -> Option<i64> {
    scaled(text, 1e6).filter(|&millionths| millionths >= 0)
}

/// A decimal number in whole parts of `1 / scale`.
pub fn scaled(text: &str, scale: f64) -> Option<i64> {
    let value = (text.parse::<f64>().ok()? * scale).round();
    (value.abs() < 1e15).then_some(value as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_go_away_from_zero() {
        assert_eq!(
            [minutes(3), minutes(-3), minutes(2), minutes(9)],
            [0.1, -0.1, 0.0, 0.2]
        );
        assert_eq!(percent(1, 16), Some(6.3));
        assert_eq!(percent(0, 0), None);
        assert!(minutes(-2).is_sign_positive());
    }
}
