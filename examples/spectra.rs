//! Plots the kernels' eigenvalues on the ordinary sphere, side by side, in `spectra.png`.

mod common;

use plotters::prelude::*;
use spherical_kernels::prelude::*;

use common::{Result, output::Output, picture};

fn main() -> Result<()> {
    let (sphere, two) = (Sphere::S2, TwoLayer::new(Sphere::S2));
    let spectra = [
        ("Random features", RandomFeature::new(sphere).spectrum(100)?),
        ("Two layers", two.spectrum(100)?),
        ("Two layers, normal bias", two.with_bias(Bias::NORMAL).spectrum(100)?),
        ("Three layers", ThreeLayer::new(sphere).spectrum(100)?),
        ("Needlet, frequency 16", Needlet::new(sphere, 16)?.spectrum(100)?),
        ("exp(−angle)", Custom::new(sphere, |angle| (-angle.radians()).exp()).spectrum(100)?),
    ];

    picture::use_embedded_font()?;
    let (font, mut pixels) = (picture::FONT_FAMILY, vec![255; 1200 * 760 * 3]);
    let panels = BitMapBackend::with_buffer(&mut pixels, (1200, 760)).into_drawing_area();
    for ((name, spectrum), panel) in spectra.iter().zip(panels.split_evenly((2, 3))) {
        // A kernel cannot learn a degree whose eigenvalue is zero.
        let mu = spectrum.eigenvalues();
        let zeros = mu.iter().filter(|&&mu| mu == 0.0).count();
        println!("{name}: of the degrees up to 100, it cannot learn {zeros}");

        let mut chart = ChartBuilder::on(&panel)
            .caption(name, (font, 22))
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(68)
            .build_cartesian_2d((0.9..110.0).log_scale(), (1e-12..1.0).log_scale())?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).label_style((font, 16)).x_desc("degree").y_desc("eigenvalue");
        mesh.x_label_formatter(&|l| format!("{l}")).y_label_formatter(&|mu| format!("{mu:.0e}"));
        mesh.draw()?;
        for (first, parity, colour) in [(2, "even", BLUE), (1, "odd", RGBColor(230, 120, 0))] {
            let dot = move |place| Circle::new(place, 3, colour.filled());
            let degrees = (first..=100).step_by(2).filter(|&l| mu[l] > 0.0);
            let series = chart.draw_series(degrees.map(|l| dot((l as f64, mu[l]))))?;
            series.label(parity).legend(move |place| Circle::new(place, 3, colour.filled()));
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerLeft).label_font((font, 16)).draw()?;
    }
    drop(panels);
    Output::new("spectra.png".as_ref(), &[])?.write(&picture::png(&pixels, 1200, 760)?)
}
