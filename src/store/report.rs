//! Reports to and from the file.

use super::schema;
use crate::error::{Result, in_range};
use crate::solve::{Method, Report};

pub(super) fn encode(report: &Report) -> schema::Report {
    let &Report {
        method,
        rank,
        lambda,
        residual,
        condition,
        sites,
        iterations,
        duality_gap,
        local_minimum,
        approximate,
    } = report;
    schema::Report {
        method: match method {
            Method::Auto => schema::Method::Auto,
            Method::Dense => schema::Method::Dense,
            Method::LowRank => schema::Method::LowRank,
            Method::Harmonic => schema::Method::Harmonic,
            Method::Iterative => schema::Method::Iterative,
            Method::Nystrom => schema::Method::Nystrom,
        },
        rank,
        lambda,
        residual: residual.into(),
        condition: condition.map(Into::into),
        sites,
        iterations,
        duality_gap: duality_gap.map(Into::into),
        local_minimum,
        approximate,
    }
}

pub(super) fn decode(report: schema::Report) -> Result<Report> {
    Ok(Report {
        method: match report.method {
            schema::Method::Auto => Method::Auto,
            schema::Method::Dense => Method::Dense,
            schema::Method::LowRank => Method::LowRank,
            schema::Method::Harmonic => Method::Harmonic,
            schema::Method::Iterative => Method::Iterative,
            schema::Method::Nystrom => Method::Nystrom,
        },
        rank: report.rank,
        lambda: in_range("lambda", report.lambda, report.lambda >= 0.0, "[0, inf)")?,
        residual: report.residual.into(),
        condition: report.condition.map(Into::into),
        sites: report.sites,
        iterations: report.iterations,
        duality_gap: report.duality_gap.map(Into::into),
        local_minimum: report.local_minimum,
        approximate: report.approximate,
    })
}
