//! The factor `R` on its own. Each group has a block of [`BLOCK`] rows, padded with zeros.

use ndarray::{Array2, Axis};

use super::{Group, Vecchia};
use crate::linalg::{TrailingRows, Woodbury};
use crate::parallel;

const BLOCK: usize = Woodbury::BLOCK;

impl Vecchia {
    /// The number of blocks.
    pub fn blocks(&self) -> usize {
        self.groups.len()
    }

    /// Adds a block of `R F` to the rows of `out`, which may be longer than those of `F`.
    pub fn add_block(&self, block: usize, tall: &Array2<f64>, out: &mut [f64]) {
        let rows = tall.select(Axis(0), &self.groups[block].rows(&self.order).collect::<Vec<_>>());
        self.factors[block].add_product(self.scale.sqrt(), &rows, out);
    }

    /// `R x` for each row `x`.
    pub fn root_times(&self, vectors: &Array2<f64>) -> Array2<f64> {
        let mut images = Array2::zeros((vectors.nrows(), self.blocks() * BLOCK));
        let tasks = self.parts().zip(images.axis_chunks_iter_mut(Axis(1), BLOCK));
        parallel::for_each(
            tasks,
            self.work(vectors),
            Vec::new,
            |share, ((group, factor), mut images)| {
                for (mut image, vector) in images.outer_iter_mut().zip(vectors.outer_iter()) {
                    share.clear();
                    share
                        .extend(group.rows(&self.order).map(|row| self.scale.sqrt() * vector[row]));
                    image.iter_mut().zip(factor.times(share)).for_each(|(to, from)| *to = from);
                }
            },
        );
        images
    }

    /// `Rᵀ y` for each row `y`.
    pub fn transpose_times(&self, images: &Array2<f64>) -> Array2<f64> {
        let mut sums = Array2::zeros((images.nrows(), self.order.len()));
        let tasks = sums.outer_iter_mut().zip(images.outer_iter());
        parallel::for_each(tasks, self.work(images), Vec::new, |share, (mut sum, image)| {
            for (block, (group, factor)) in self.parts().enumerate() {
                let image =
                    std::array::from_fn(|row| self.scale.sqrt() * image[block * BLOCK + row]);
                share.resize(group.places.len(), 0.0);
                factor.transpose_times(&image, share);
                group.rows(&self.order).zip(&*share).for_each(|(row, part)| sum[row] += part);
            }
        });
        sums
    }

    fn parts(&self) -> impl Iterator<Item = (&Group, &TrailingRows)> + Send {
        self.groups.iter().zip(&self.factors)
    }

    /// Roughly the nanoseconds of a product with these vectors.
    fn work(&self, vectors: &Array2<f64>) -> f64 {
        20.0 * vectors.len() as f64
    }
}
