//! Conditioning on every site, by a pivoted factor of `M = K + shift · W⁻¹`.

use ndarray::{Array1, Array2, Axis, aview1};

use super::kept::recall;
use super::{BAND, Posterior, Process, SAMPLE, mean_ratio, squares};
use crate::error::Result;
use crate::gram::{self, Prepared};
use crate::linalg::{Entries, Pivoted, vectors};
use crate::solve::problem::Gram;
use crate::sphere::Points;

/// `M`, with each row and column divided by its root. So a light row's ridge hides no pivot.
struct Balanced<'a> {
    gram: &'a Gram<'a>,
    roots: Array1<f64>,
    diagonal: Vec<f64>,
}

impl Entries for Balanced<'_> {
    fn among(&self, indices: &[usize]) -> Result<Array2<f64>> {
        let mut block = self.gram.among(indices)?;
        let roots = self.roots.select(Axis(0), indices);
        for (place, (mut row, &i)) in block.outer_iter_mut().zip(indices).enumerate() {
            let own = self.roots[i];
            row.zip_mut_with(&roots, |entry, root| *entry /= root * own);
            row[place] = self.diagonal[i];
        }
        Ok(block)
    }

    fn rows(&self, indices: &[usize]) -> Result<Array2<f64>> {
        let mut rows = self.gram.rows(indices)?;
        for (mut row, &i) in rows.outer_iter_mut().zip(indices) {
            let own = self.roots[i];
            row.zip_mut_with(&self.roots, |entry, root| *entry /= root * own);
            row[i] = self.diagonal[i];
        }
        Ok(rows)
    }
}

/// The process given its sites. Those that others determine are left out.
struct Conditioned {
    factor: Pivoted,
    pivots: Prepared,
    roots: Array1<f64>,
    /// The whitened vector of ones, if there is an intercept.
    ones: Option<Array1<f64>>,
    /// The whitened targets less their intercepts, with a row for each output.
    residuals: Array2<f64>,
}

impl Conditioned {
    fn new(process: &Process<'_>, gram: &Gram<'_>) -> Result<Self> {
        let evidence = process.evidence;
        let ridge: Array1<f64> =
            evidence.weights.iter().map(|weight| process.shift / weight).collect();
        let squared = &ridge + gram.scale().max(f64::MIN_POSITIVE);
        let diagonal = ((ridge + aview1(&gram.diagonal)) / &squared).to_vec();
        let matrix = Balanced { gram, roots: squared.sqrt(), diagonal };
        let factor = Pivoted::new(&matrix, &matrix.diagonal, gram.len(), None)?;
        let (chosen, outputs) = (factor.chosen(), evidence.targets.nrows());
        let roots = matrix.roots.select(Axis(0), chosen);
        let side = |(k, i): (usize, usize)| {
            evidence.targets.get((k, chosen[i])).unwrap_or(&1.0) / roots[i]
        };
        let whitened = factor.whiten(Array2::from_shape_fn((outputs + 1, chosen.len()), side));
        let mut residuals = whitened.slice(ndarray::s![..outputs, ..]).to_owned();
        let ones =
            (evidence.intercept && !chosen.is_empty()).then(|| whitened.row(outputs).to_owned());
        if let Some(ones) = &ones {
            for mut row in residuals.outer_iter_mut() {
                let level = row.dot(ones) / ones.dot(ones);
                row.scaled_add(-level, ones);
            }
        }
        Ok(Self { pivots: gram.select(chosen)?, factor, roots, ones, residuals })
    }

    /// The whitened covariances of each point with the sites.
    fn links(&self, points: &Gram<'_>) -> Result<Array2<f64>> {
        Ok(self
            .factor
            .whiten(gram::matrix(points.kernel, &points.sites, &self.pivots)? / &self.roots))
    }

    /// The latent variance of each point, given its [`links`](Self::links).
    fn variances(&self, points: &Gram<'_>, links: &Array2<f64>) -> Array1<f64> {
        let mut variances = (&aview1(&points.diagonal) - squares(links)).mapv(|v| v.max(0.0));
        if let Some(ones) = &self.ones {
            let precision = ones.dot(ones);
            for (variance, links) in variances.iter_mut().zip(links.outer_iter()) {
                *variance += (1.0 - links.dot(ones)).powi(2) / precision;
            }
        }
        variances
    }

    /// The `s²` of each output, from the pivots at `places`. For the inverse `Q` of `M`, less its part
    /// along the intercept, a site's leave-one-out error is `(Q y)ᵢ / Qᵢᵢ`, of variance `s² / Qᵢᵢ`.
    fn amplitudes(&self, mut places: Vec<usize>) -> Result<Array1<f64>> {
        let (rank, mut ratios) = (self.factor.rank(), Vec::new());
        if rank <= usize::from(self.ones.is_some()) {
            return Ok(Array1::zeros(self.residuals.nrows()));
        }
        places.retain(|&place| place < rank);
        for places in places.chunks(BAND) {
            let mut units = Array2::zeros((places.len(), rank));
            places.iter().enumerate().for_each(|(row, &place)| units[[row, place]] = 1.0);
            let mut units = self.factor.whiten(units);
            if let Some(ones) = &self.ones {
                let precision = ones.dot(ones);
                for mut unit in units.outer_iter_mut() {
                    let level = unit.dot(ones) / precision;
                    unit.scaled_add(-level, ones);
                }
            }
            let errors = vectors::cross(&units, &self.residuals);
            let pairs = errors.outer_iter().zip(squares(&units)).filter(|pair| pair.1 > 0.0);
            ratios.extend(pairs.map(|(errors, inverse)| errors.pow2() / inverse));
        }
        mean_ratio(ratios)
    }
}

/// The process given every site, and the `s²` of each output.
pub(super) struct Whole(Conditioned, Array1<f64>);

impl Process<'_> {
    /// Conditions on every site.
    pub(super) fn by_sites(&self, points: &Points) -> Result<Posterior> {
        let sites = &self.evidence.sites;
        let whole = recall(&self.evidence.kept.sites, sites.len().saturating_pow(2), || {
            let gram = Gram::new(self.kernel, sites)?;
            let given = Conditioned::new(self, &gram)?;
            given.amplitudes(gram.sample(SAMPLE)).map(|amplitudes| Whole(given, amplitudes))
        })?;
        let Whole(given, amplitudes) = &*whole;
        let variances =
            self.in_bands(points, |band| Ok(given.variances(band, &given.links(band)?)))?;
        Ok(Posterior { variances, amplitudes: amplitudes.clone(), shift: self.shift })
    }
}
