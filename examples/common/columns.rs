//! Decides which columns give the position and which the target.

use std::collections::HashMap;

use clap::Args;
use spherical_kernels::ndarray::Array2;
use spherical_kernels::prelude::*;

use super::Result;
use super::table::names::{Axis, LATITUDE, LONGITUDE};
use super::table::number::is_number;
use super::table::{Table, missing};
use super::terminal::{note, quoted};

/// More classes than this must have two rows each on average.
const MANY_CLASSES: usize = 100;

/// How positions are given. Other files are matched to it by name, never by order.
#[derive(Clone)]
pub enum Position {
    /// Latitude and longitude in degrees.
    Geographic,
    /// The columns with these names, scaled to unit length.
    Features(Vec<String>),
}

/// The options that say what the columns are for.
#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct Roles {
    /// The column to fit [default: the last that has no other use]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Take the target's values for the labels of classes
    #[arg(long, requires = "data")]
    pub classify: bool,
    /// The column of the rows' weights, such as 1 / variance
    #[arg(long, value_name = "NAME")]
    weights: Option<String>,
    /// Tune by leaving out whole groups, such as tracks or stations, named in this column
    #[arg(long, value_name = "NAME")]
    pub groups: Option<String>,
}

/// What is to be predicted.
pub enum Targets {
    Numbers(Vec<f64>),
    Labels(Vec<String>),
}

/// The complete rows of a table.
pub struct Data {
    pub position: Position,
    /// Each row's index among the table's data rows.
    pub rows: Vec<usize>,
    pub points: Points,
    pub target_name: String,
    pub targets: Targets,
    pub weights: Option<Vec<f64>>,
    pub groups: Option<Vec<String>>,
}

impl Data {
    pub fn read(table: &Table, roles: &Roles) -> Result<Self> {
        let named = |name: &Option<String>| name.as_ref().map(|name| table.named(name)).transpose();
        let (target, weights, groups) =
            (named(&roles.target)?, named(&roles.weights)?, named(&roles.groups)?);
        let mut taken: Vec<usize> = [target, weights, groups].into_iter().flatten().collect();
        let (position, columns, target) = divide(table, target, &taken, roles.classify)?;
        for (index, column) in taken.iter().enumerate() {
            let label = table.label(*column);
            if columns.contains(column) {
                let cause = "gives the position, so it cannot be the target, weights or groups";
                return Err(format!("{label} {cause}").into());
            }
            if taken[..index].contains(column) {
                return Err(format!("{label} is named by two options").into());
            }
        }
        taken.extend(columns.iter().chain([&target]));
        let rows = table.complete_rows(&taken)?;
        Ok(Self {
            points: position.points(table, &rows, &columns)?,
            target_name: table.names()[target].clone(),
            targets: if roles.classify {
                Targets::Labels(read_labels(table, &rows, target)?)
            } else {
                Targets::Numbers(read_targets(table, &rows, target)?)
            },
            weights: weights.map(|column| read_weights(table, &rows, column)).transpose()?,
            groups: groups.map(|column| table.labels(&rows, column)).transpose()?,
            position,
            rows,
        })
    }

    /// The rows whose index in the table passes `test`.
    pub fn part(&self, test: impl Fn(usize) -> bool) -> Result<Self> {
        fn pick<T: Clone>(values: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().map(|&index| values[index].clone()).collect()
        }
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&at| test(self.rows[at])).collect();
        Ok(Self {
            position: self.position.clone(),
            rows: pick(&self.rows, &kept),
            points: self.points.select(&kept)?,
            target_name: self.target_name.clone(),
            targets: match &self.targets {
                Targets::Numbers(values) => Targets::Numbers(pick(values, &kept)),
                Targets::Labels(labels) => Targets::Labels(pick(labels, &kept)),
            },
            weights: self.weights.as_ref().map(|weights| pick(weights, &kept)),
            groups: self.groups.as_ref().map(|groups| pick(groups, &kept)),
        })
    }
}

/// The kind of position, its columns and the target's column. No `taken` column is a default.
fn divide(
    table: &Table,
    target: Option<usize>,
    taken: &[usize],
    classify: bool,
) -> Result<(Position, Vec<usize>, usize)> {
    let mut others: Vec<usize> = table.used_columns().filter(|c| !taken.contains(c)).collect();
    // R and pandas write row numbers first, under no name.
    others.retain(|&column| column > 0 || !matches!(&*table.names()[0], "" | "Unnamed: 0"));
    if let Some(pair) = lat_lon(table, taken)? {
        others.retain(|column| !pair.contains(column));
        let target = target.map_or_else(|| last_fit_for_target(table, &others, classify), Ok)?;
        return Ok((Position::Geographic, pair.to_vec(), target));
    }
    let target = target.or_else(|| others.pop().map(|last| chosen(table, last, "the last")));
    let Some(target) = target.filter(|_| others.len() > 1) else {
        let needs = "needs lat and lon, or two or more coordinates, beside the target";
        return Err(format!("{} {needs}", table.source()).into());
    };
    if !table.is_named() && others.len() == 2 {
        note("two columns are taken for coordinates; for degrees, add --columns lat,lon,value");
    }
    let names = others.iter().map(|&column| table.names()[column].clone());
    Ok((Position::Features(names.collect()), others, target))
}

fn read_targets(table: &Table, rows: &[usize], column: usize) -> Result<Vec<f64>> {
    let values = table.numbers(rows, &[column]).map_err(|error| {
        let is_text = table.rows() > 1
            && table
                .column(column)
                .all(|cell| cell.contains(char::is_alphabetic) && !is_number(&cell));
        if is_text { format!("{error}. For labels, add --classify").into() } else { error }
    })?;
    let is_usual = |value: f64| missing::USUAL.iter().any(|&usual| usual as f32 == value as f32);
    if let Some(at) = values.iter().position(|&value| is_usual(value)) {
        let value = table.cell(rows[at], column);
        let doubt =
            format!("{value} is taken as a number; if it marks a gap, add --missing {value}");
        note(table.at(rows[at], column, &doubt));
    }
    Ok(values)
}

fn read_labels(table: &Table, rows: &[usize], column: usize) -> Result<Vec<String>> {
    let labels = table.labels(rows, column)?;
    let (mut spellings, mut doubt) = (HashMap::new(), None);
    for (&row, label) in rows.iter().zip(&labels) {
        let first = *spellings.entry(label.to_lowercase()).or_insert(label);
        if first != label {
            doubt.get_or_insert_with(|| {
                (row, format!("{} is another class than {}", quoted(label), quoted(first)))
            });
        } else if missing::USUAL_WORDS.iter().any(|word| word.eq_ignore_ascii_case(label)) {
            doubt.get_or_insert_with(|| {
                (
                    row,
                    format!(
                        "{} is taken as a class; if it marks a gap, give it to --missing",
                        quoted(label)
                    ),
                )
            });
        }
    }
    if spellings.len() > MANY_CLASSES.max(rows.len() / 2) {
        let (label, count) = (table.label(column), spellings.len());
        return Err(format!(
            "{label} has {count} values in {} rows, too many for --classify",
            rows.len()
        )
        .into());
    }
    if let Some((row, doubt)) = doubt {
        note(table.at(row, column, &doubt));
    }
    Ok(labels)
}

fn read_weights(table: &Table, rows: &[usize], column: usize) -> Result<Vec<f64>> {
    let weights = table.numbers(rows, &[column])?;
    match weights.iter().position(|&weight| weight < 0.0) {
        Some(at) => Err(table.at(rows[at], column, "a weight cannot be negative").into()),
        None => Ok(weights),
    }
}

impl Position {
    /// The position that `model` was fitted with.
    pub fn of(model: &Model) -> Result<Self> {
        match model.columns() {
            Some([lat, lon]) if LATITUDE.is_named(lat) && LONGITUDE.is_named(lon) => {
                Ok(Self::Geographic)
            }
            Some(names) => Ok(Self::Features(names.to_vec())),
            None => Err("the model does not name its columns; save it after `with_columns`".into()),
        }
    }

    /// The names that a model keeps.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Geographic => [LATITUDE, LONGITUDE].map(|axis| axis.names[0].into()).into(),
            Self::Features(names) => names.clone(),
        }
    }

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
    pub fn points(&self, table: &Table, rows: &[usize], columns: &[usize]) -> Result<Points> {
        let values =
            Array2::from_shape_vec((rows.len(), columns.len()), table.numbers(rows, columns)?)?;
        let points = match self {
            Self::Geographic => {
                Points::from_lat_lon_degrees(&values.column(0).to_vec(), &values.column(1).to_vec())
            }
            Self::Features(_) => Points::normalized(&values),
        };
        points.map_err(|error| match error.row() {
            Some(row) => format!("{}: {}", table.line(rows[row]), error.without_row()).into(),
            None => error.into(),
        })
    }
}

fn axis(table: &Table, axis: &Axis) -> Result<usize> {
    table.find(|name| axis.is_named(name))?.ok_or_else(|| table.lacks(axis.names[0]).into())
}

/// The columns of latitude and longitude. Half a pair is an error, not a feature.
fn lat_lon(table: &Table, taken: &[usize]) -> Result<Option<[usize; 2]>> {
    let lat = table.find(|name| LATITUDE.is_named(name))?;
    let lon = table.find(|name| LONGITUDE.is_named(name))?;
    if let (Some(lat), Some(lon)) = (lat, lon) {
        return Ok(Some([lat, lon]));
    }
    let geographic = table.names().iter().enumerate().find(|&(column, name)| {
        !taken.contains(&column) && (LATITUDE.is_mentioned(name) || LONGITUDE.is_mentioned(name))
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

/// The last of `columns` with labels or numbers. One number is enough, so a bad cell is reported.
fn last_fit_for_target(table: &Table, columns: &[usize], classify: bool) -> Result<usize> {
    let is_fit = |&&column: &&usize| classify || table.column(column).any(|cell| is_number(&cell));
    let fit = columns.iter().rev().find(is_fit);
    let Some(&target) = fit.or(columns.last()) else {
        return Err(format!("{} has no target column beside lat and lon", table.source()).into());
    };
    let why = if classify { "the last" } else { "the last with numbers" };
    Ok(if fit.is_some() && columns.len() > 1 { chosen(table, target, why) } else { target })
}

/// Tells the user which of several columns became the target.
fn chosen(table: &Table, target: usize, why: &str) -> usize {
    note(format!("the target is {}, {why}; --target chooses another", table.label(target)));
    target
}
