//! Reports to and from the file.

use super::schema;
use crate::error::{Result, count_in, in_range};
use crate::solve::{Candidate, Method, Report, Tuning};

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
        ref tuning,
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
        tuning: tuning.as_ref().map(|&Tuning { ref curve, chosen, exact, guarded }| {
            let row =
                |c: &Candidate| (c.kernel.clone(), c.parameter, c.lambda, c.error, c.rejected);
            schema::Tuning { curve: curve.iter().map(row).collect(), chosen, exact, guarded }
        }),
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
        tuning: report.tuning.map(decode_tuning).transpose()?,
    })
}

fn decode_tuning(tuning: schema::Tuning) -> Result<Tuning> {
    let schema::Tuning { curve, chosen, exact, guarded } = tuning;
    count_in("the number of candidates", curve.len(), chosen.saturating_add(1), usize::MAX)?;
    let candidate = |(kernel, parameter, lambda, error, rejected)| Candidate {
        kernel,
        parameter,
        lambda,
        error,
        rejected,
    };
    Ok(Tuning { curve: curve.into_iter().map(candidate).collect(), chosen, exact, guarded })
}
