//! Clock formats: the four named ones, and strftime text.

use jiff::ZonedDateTime;
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};

pub fn show(format: &str, time: &ZonedDateTime) -> Result<String, jiff::Error> {
    let pattern = match format {
        "24h" => "%H:%M:%S",
        "short" => "%H:%M",
        "12h" => "%-I:%M %p",
        "iso" => "%Y-%m-%dT%H:%M:%S",
        custom => custom,
    };
    let like_date = Config::new().custom(PosixCustom::new());
    BrokenDownTime::from(time).to_string_with_config(&like_date, pattern)
}
