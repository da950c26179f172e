//! The few SVG elements that a plot needs.

use crate::figure::{Line, Marker, Series};

/// A place in the picture, from its top left corner.
pub type Place = (f64, f64);

pub struct Svg(String);

impl Svg {
    /// A white page. `title` and `description` are stored, not drawn.
    pub fn new((width, height): Place, title: &str, description: &str) -> Self {
        let (title, description) = (escaped(title), escaped(description));
        Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-size=\"12\" \
             font-family=\"Helvetica,Arial,'DejaVu Sans',sans-serif\">\n\
             <title>{title}</title>\n<desc>{description}</desc>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n"
        ))
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }

    /// Writes `markup`, which `anchor` aligns by its `start`, `middle` or `end`.
    pub fn text(&mut self, (x, y): Place, anchor: &str, markup: &str) {
        self.0 +=
            &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{markup}</text>\n");
    }

    /// Writes `markup` upwards, centred on a place.
    pub fn upright_text(&mut self, (x, y): Place, markup: &str) {
        self.0 += &format!("<g transform=\"rotate(-90 {x:.1} {y:.1})\">");
        self.text((x, y), "middle", markup);
        self.0 += "</g>\n";
    }

    /// Draws the path with this `data` as a thin line.
    pub fn stroke(&mut self, data: &str, colour: &str) {
        self.path(data, &format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\".8\""));
    }

    /// Draws a series' line and markers. The line breaks where a place is missing.
    pub fn series(&mut self, series: &Series, line: &[Option<Place>], markers: &[Place]) {
        let colour = series.colour;
        if let Some(style) = series.line {
            let dashes = match style {
                Line::Solid => "",
                Line::Dashed => " stroke-dasharray=\"5 3\"",
            };
            let mut data = String::new();
            for run in line.split(Option::is_none) {
                for (index, (x, y)) in run.iter().flatten().enumerate() {
                    data += &format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' });
                }
            }
            let paint = format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.4\"{dashes}");
            self.path(&data, &paint);
        }
        if let Some(marker) = series.marker {
            let shape = |(x, y): &Place| format!("M{x:.1} {y:.1}{}z", outline(marker));
            // Hollow markers leave those beneath them in view.
            let paint = format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.3\"");
            self.path(&markers.iter().map(shape).collect::<String>(), &paint);
        }
    }

    fn path(&mut self, data: &str, attributes: &str) {
        if !data.is_empty() {
            self.0 += &format!("<path d=\"{data}\" {attributes}/>\n");
        }
    }
}

/// A marker's path, from its centre.
fn outline(marker: Marker) -> &'static str {
    match marker {
        Marker::Circle => "m-3 0a3 3 0 106 0a3 3 0 10-6 0",
        Marker::Square => "m-3-3h6v6h-6",
        Marker::Diamond => "m0-4l4 4-4 4-4-4",
        Marker::Up => "m0-4l3.5 6h-7",
        Marker::Left => "m-4 0l6 3.5v-7",
        Marker::Right => "m4 0l-6 3.5v-7",
    }
}

/// A label as SVG text.
pub fn markup(label: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => escaped(part),
        _ => format!("<tspan font-style=\"italic\">{}</tspan>", escaped(part)),
    };
    label.split('*').enumerate().map(part).collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
