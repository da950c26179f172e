//! A figure's numbers as CSV, a row for each point.

use crate::common::Result;
use crate::figure::{Average, Figure, letter, plain};
use crate::trials::{Outcome, Spread};

const HEADER: &str = "panel,title,series,x_label,x,y_label,y,statistic,trials,\
    mean,min,whisker_low,q1,median,q3,whisker_high,max,seed,version,choices";

/// The table, with digits that read back exactly. Only its first row holds the choices.
pub fn write(figure: &Figure, outcome: &Outcome) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(HEADER.split(','))?;
    let mut choices = Some(figure.choices.join(" "));
    for point in &outcome.points {
        let panel = &figure.panels[point.panel];
        let (statistic, trials) = match (&point.spread, figure.average) {
            (None, _) => ("exact", 0),
            (_, Average::Mean) => ("mean", figure.trials),
            (_, Average::Median) => ("median", figure.trials),
        };
        csv.serialize((
            letter(point.panel),
            [&panel.title, &figure.series[point.series].label].map(|label| plain(label)),
            (plain(panel.x.label), point.x.to_string(), plain(panel.y.label), point.y),
            (statistic, trials),
            point.spread.as_ref().map_or([None; 8], |spread| columns(spread).map(Some)),
            (outcome.seed, env!("CARGO_PKG_VERSION"), choices.take()),
        ))?;
    }
    Ok(csv.into_inner()?)
}

fn columns(spread: &Spread) -> [f64; 8] {
    let Spread { mean, extremes: [min, max], whiskers: [low, high], quartiles: [q1, q2, q3] } =
        *spread;
    [mean, min, low, q1, q2, q3, high, max]
}
