//! The checks of one order. The position limit needs the other orders too, and is applied where they are.

use schemetool_market::Price;
use schemetool_market::own::Target;

use crate::error::Rejection;
use crate::views::Specification;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub position: i64,
    pub order: i64,
    /// In price steps.
    pub band: Option<i64>,
}

impl Limits {
    /// `reference` gives the price that the band is measured from.
    #[inline]
    pub fn check(
        &self,
        Target { price, size }: Target,
        specification: &Specification,
        reference: impl FnOnce() -> Option<Price>,
    ) -> Result<(), Rejection> {
        let step = specification.min_step.mantissa();
        if !(1..=self.order).contains(&size) {
            return Err(Rejection::Size(size));
        } else if price.mantissa() % step != 0 {
            return Err(Rejection::OffTheStep(price));
        } else if specification.lowest_price.is_some_and(|lowest| price < lowest)
            || specification.highest_price.is_some_and(|highest| price > highest)
        {
            return Err(Rejection::BeyondLimits(price));
        }
        let Some(band) = self.band else { return Ok(()) };
        let distance = reference().map(|reference| reference.mantissa().abs_diff(price.mantissa()));
        if distance.is_some_and(|distance| distance <= band.saturating_mul(step) as u64) {
            Ok(())
        } else {
            Err(Rejection::OutsideBand(price))
        }
    }
}
