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
            Method::Split => schema::Method::Split,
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
        tuning: tuning.as_ref().map(encode_tuning),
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
            schema::Method::Split => Method::Split,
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

fn encode_tuning(tuning: &Tuning) -> schema::Tuning {
    let &Tuning { ref curve, chosen, exact, guarded } = tuning;
    let candidate =
        |&Candidate { ref kernel, parameter, lambda, error, rejected }| schema::Candidate {
            kernel: kernel.clone(),
            parameter: parameter.map(Into::into),
            lambda,
            error: error.into(),
            rejected,
        };
    schema::Tuning { curve: curve.iter().map(candidate).collect(), chosen, exact, guarded }
}

fn decode_tuning(tuning: schema::Tuning) -> Result<Tuning> {
    let schema::Tuning { curve, chosen, exact, guarded } = tuning;
    count_in("the number of candidates", curve.len(), chosen.saturating_add(1), usize::MAX)?;
    let candidate = |stored: schema::Candidate| Candidate {
        kernel: stored.kernel,
        parameter: stored.parameter.map(Into::into),
        lambda: stored.lambda,
        error: stored.error.into(),
        rejected: stored.rejected,
    };
    Ok(Tuning { curve: curve.into_iter().map(candidate).collect(), chosen, exact, guarded })
}
