//! The names that people give to latitude and longitude.

/// One of the two geographic coordinates.
pub struct Axis {
    /// The spellings, the usual one first.
    pub names: &'static [&'static str],
    /// The words for its positive direction.
    direction: [&'static str; 2],
}

pub const LATITUDE: Axis =
    Axis { names: &["lat", "latitude", "decimallatitude"], direction: ["n", "north"] };
pub const LONGITUDE: Axis = Axis {
    names: &["lon", "longitude", "decimallongitude", "lng", "long"],
    direction: ["e", "east"],
};

const DEGREES: [&str; 5] = ["deg", "degree", "degrees", "decimal", "dd"];

impl Axis {
    /// Whether `name` is this axis in degrees: `lat` or `Latitude (°N)`, but not `lat_rad`.
    pub fn is_named(&self, name: &str) -> bool {
        let mut rest = words(name)
            .filter(|word| !DEGREES.iter().chain(&self.direction).any(|unit| unit == word));
        rest.next().is_some_and(|word| self.names.contains(&word.as_str())) && rest.next().is_none()
    }

    /// Whether `name` speaks of this axis at all. "Long" is too common a word to count.
    pub fn is_mentioned(&self, name: &str) -> bool {
        words(name).any(|word| word != "long" && self.names.contains(&word.as_str()))
    }
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}
