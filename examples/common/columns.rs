//! Decides which columns give the position and which the target.

use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use super::Result;
use super::table::Table;
use super::table::names::{Axis, LATITUDE, LONGITUDE};
use super::table::number::is_number;
use super::terminal::{note, quoted};

/// How positions are given. Other files are matched to it by name, never by order.
pub enum Position {
    /// Latitude and longitude in degrees.
    Geographic,
    /// The columns with these names, scaled to unit length.
    Features(Vec<String>),
}

/// The positions and targets in a table.
pub struct Data {
    pub position: Position,
    pub points: Points,
    pub target_name: String,
    pub targets: Vec<f64>,
}

impl Data {
    /// Reads `table`, with the column called `target` or else the last that is no position.
    pub fn read(table: &Table, target: Option<&str>) -> Result<Self> {
        let target = target.map(|name| table.named(name)).transpose()?;
        let mut others: Vec<usize> = table.used_columns().collect();
        // R and pandas write row numbers first, under no name.
        others.retain(|&column| column > 0 || !matches!(&*table.names()[0], "" | "Unnamed: 0"));
        let (position, columns, target) = if let Some(pair) = lat_lon(table, target)? {
            others.retain(|column| !pair.contains(column));
            let target = target.map_or_else(|| last_with_numbers(table, &others), Ok)?;
            if pair.contains(&target) {
                let label = table.label(target);
                return Err(
                    format!("{label} gives the position, so it cannot be the target").into()
                );
            }
            (Position::Geographic, pair.to_vec(), target)
        } else {
            let target =
                target.or_else(|| others.last().map(|&last| chosen(table, last, "the last")));
            others.retain(|&column| Some(column) != target);
            let Some(target) = target.filter(|_| others.len() > 1) else {
                let needs = "needs lat and lon, or two or more coordinates, beside the target";
                return Err(format!("{} {needs}", table.source()).into());
            };
            let names = others.iter().map(|&column| table.names()[column].clone());
            (Position::Features(names.collect()), others, target)
        };
        let points = position.points(table, &columns)?;
        let (target_name, targets) = (table.names()[target].clone(), table.numbers(&[target])?);
        Ok(Self { position, points, target_name, targets })
    }
}

impl Position {
    /// The columns of `table` that give this position, in the order of the fit.
    pub fn columns(&self, table: &Table) -> Result<Vec<usize>> {
        match self {
            Self::Geographic => Ok(vec![axis(table, &LATITUDE)?, axis(table, &LONGITUDE)?]),
            Self::Features(names) => {
                let mut columns = Vec::with_capacity(names.len());
                for name in names {
                    let column = table.named(name)?;
                    if columns.contains(&column) {
                        let label = table.label(column);
                        let cause = "matches two of the fitted columns; give each its own name";
                        return Err(format!("{}: {label} {cause}", table.source()).into());
                    }
                    columns.push(column);
                }
                Ok(columns)
            }
        }
    }

    /// The points in `columns`. A row that is no point is named by its line.
    pub fn points(&self, table: &Table, columns: &[usize]) -> Result<Points> {
        let values =
            Array2::from_shape_vec((table.rows(), columns.len()), table.numbers(columns)?)?;
        let points = match self {
            Self::Geographic => {
                Points::from_lat_lon_degrees(&values.column(0).to_vec(), &values.column(1).to_vec())
            }
            Self::Features(_) => Points::normalized(&values),
        };
        points.map_err(|error| match error.row() {
            Some(row) => format!("{}: {}", table.line(row), error.without_row()).into(),
            None => error.into(),
        })
    }
}

fn axis(table: &Table, axis: &Axis) -> Result<usize> {
    table.find(|name| axis.is_named(name))?.ok_or_else(|| table.lacks(axis.names[0]).into())
}

/// The columns of latitude and longitude. Half a pair is an error, not a feature.
fn lat_lon(table: &Table, target: Option<usize>) -> Result<Option<[usize; 2]>> {
    let lat = table.find(|name| LATITUDE.is_named(name))?;
    let lon = table.find(|name| LONGITUDE.is_named(name))?;
    if let (Some(lat), Some(lon)) = (lat, lon) {
        return Ok(Some([lat, lon]));
    }
    let geographic = table.names().iter().enumerate().find(|&(column, name)| {
        Some(column) != target && (LATITUDE.is_mentioned(name) || LONGITUDE.is_mentioned(name))
    });
    let Some((_, name)) = geographic else { return Ok(None) };
    Err(format!(
        "{}. A position needs both lat and lon, in degrees; if {} is an ordinary coordinate, \
         rename it",
        table.lacks(if lat.is_none() { "lat" } else { "lon" }),
        quoted(name)
    )
    .into())
}

/// The last of `columns` that is not text. One number is enough, so a bad cell is reported.
fn last_with_numbers(table: &Table, columns: &[usize]) -> Result<usize> {
    let numeric = columns.iter().rev().find(|&&column| table.column(column).any(is_number));
    let Some(&target) = numeric.or(columns.last()) else {
        return Err(format!("{} has no target column beside lat and lon", table.source()).into());
    };
    let is_a_choice = numeric.is_some() && columns.len() > 1;
    Ok(if is_a_choice { chosen(table, target, "the last with numbers") } else { target })
}

/// Tells the user which of several columns became the target.
fn chosen(table: &Table, target: usize, why: &str) -> usize {
    note(format!("the target is {}, {why}; --target chooses another", table.label(target)));
    target
}
