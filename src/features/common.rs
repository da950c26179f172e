//! The methods that several networks have, written once.

/// Starts a doctest with a `network`, and three points `x`.
macro_rules! example {
    ($name:ident $(, $width:literal)*) => {
        concat!(
            "```\n# use spherical_kernels::{prelude::*, rand::{SeedableRng, rngs::ChaCha8Rng}};\n",
            "# let (mut rng, x) = (ChaCha8Rng::seed_from_u64(0), Points::fibonacci(3)?);\n",
            "let network = ", stringify!($name), "::sample(Sphere::S2, ", $($width, ", ",)* "&mut rng)?;"
        )
    };
}

/// Ends a doctest with an assertion.
macro_rules! shows {
    ($($line:expr),+) => {
        concat!($($line,)+ "\n# Ok::<(), spherical_kernels::Error>(())\n```")
    };
}

/// What every network has. `$width` are the widths of its examples.
macro_rules! network {
    ($name:ident($($width:literal),+) -> $limit:ident) => {
        impl $name {
            /// The sphere of the inputs.
            ///
            #[doc = example!($name $(, $width)+)]
            #[doc = shows!("assert_eq!(network.sphere(), Sphere::S2);")]
            pub fn sphere(&self) -> Sphere {
                self.0.first.sphere
            }

            /// The bias, which lifts `x` to `(√(1 − b²) x, b)` before the first layer.
            ///
            #[doc = example!($name $(, $width)+)]
            #[doc = shows!("assert_eq!(network.bias(), Bias::NONE);")]
            pub fn bias(&self) -> Bias {
                self.0.first.bias
            }

            /// The weights `V`, with a row for each unit, and one more column if there is a bias.
            ///
            #[doc = example!($name $(, $width)+)]
            #[doc = shows!("assert_eq!(network.first_layer().dim(), (20, 3));")]
            pub fn first_layer(&self) -> ArrayView2<'_, f64> {
                self.0.first.weights.view()
            }

            /// The kernel that this one tends to as sampled layers widen.
            ///
            #[doc = example!($name $(, $width)+)]
            #[doc = shows!("assert_eq!(network.limit(), ", stringify!($limit), "::new(Sphere::S2));")]
            pub fn limit(&self) -> $limit {
                $limit::new(self.sphere()).with_bias(self.bias())
            }

            /// `h(x) = max(V x, 0)`, Eq. (1), with a row for each point.
            ///
            /// # Errors
            /// [`DimensionMismatch`](crate::Error::DimensionMismatch) for points of another sphere,
            /// and [`OutOfMemory`](crate::Error::OutOfMemory) if the result does not fit.
            ///
            #[doc = example!($name $(, $width)+)]
            #[doc = shows!("assert_eq!(network.hidden(&x)?.dim(), (3, 20));")]
            pub fn hidden(&self, points: &Points) -> Result<Array2<f64>> {
                self.0.first.hidden(points, self.0.first.width())
            }
        }

        crate::gram::forward_tiles!($name, this => *this.0);

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.description() == other.description()
            }
        }

        impl Kernel for $name {
            fn describe(&self) -> Option<Description> {
                Some(self.description())
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} on {}", self.description(), self.sphere())
            }
        }
    };
}

/// The constructors of a network whose only finite layer is the first.
macro_rules! one_layer {
    ($name:ident) => {
        impl $name {
            /// Draws `width` uniform unit vectors as the rows of `V`.
            ///
            /// # Errors
            /// [`TooSmall`](crate::Error::TooSmall) or [`TooLarge`](crate::Error::TooLarge) for a
            /// width outside 1 to 2²⁴, and [`OutOfMemory`](crate::Error::OutOfMemory).
            ///
            #[doc = example!($name, 20)]
            #[doc = shows!("assert_eq!(network.gram(&x)?.dim(), (3, 3));")]
            pub fn sample(sphere: Sphere, width: usize, rng: &mut (impl Rng + ?Sized)) -> Result<Self> {
                Self::sample_biased(sphere, Bias::NONE, width, rng)
            }

            /// As [`sample`](Self::sample), with a bias: the rows of `V` lie on the lifted sphere.
            ///
            /// # Errors
            /// Those of [`sample`](Self::sample).
            ///
            #[doc = example!($name, 20)]
            #[doc = concat!("let biased = ", stringify!($name), "::sample_biased(Sphere::S2, Bias::NORMAL, 20, &mut rng)?;")]
            #[doc = shows!("assert_eq!(biased.first_layer().ncols(), network.first_layer().ncols() + 1);")]
            pub fn sample_biased(
                sphere: Sphere,
                bias: Bias,
                width: usize,
                rng: &mut (impl Rng + ?Sized),
            ) -> Result<Self> {
                Self::new(Layer::new(sphere, bias, layer::draw(width, bias.lifted_dim(sphere), rng)?)?)
            }

            /// Takes `V` as it is given: a row for each unit, of any length, with a weight for
            /// each coordinate and then one for the bias if there is one.
            ///
            /// # Errors
            /// [`LengthMismatch`](crate::Error::LengthMismatch) for other rows,
            /// [`NotFinite`](crate::Error::NotFinite), [`OutOfRange`](crate::Error::OutOfRange)
            /// unless the largest weight is 0 or of a size from 10⁻⁵⁰ to 10⁵⁰, and those of
            /// [`sample`](Self::sample).
            ///
            #[doc = example!($name, 20)]
            #[doc = concat!("let copy = ", stringify!($name), "::from_weights(Sphere::S2, Bias::NONE, &network.first_layer())?;")]
            #[doc = shows!("assert_eq!(copy, network);")]
            pub fn from_weights<A: Float>(
                sphere: Sphere,
                bias: Bias,
                first: &ArrayRef<A, Ix2>,
            ) -> Result<Self> {
                Self::new(Layer::new(sphere, bias, layer::copy(first, bias.lifted_dim(sphere))?)?)
            }

            fn description(&self) -> Description {
                let first = Arc::clone(&self.0.first.weights);
                Description::$name { sphere: self.sphere(), bias: self.bias(), first }
            }
        }
    };
}

/// What a network with finitely many features has.
macro_rules! explicit {
    ($name:ident($($width:literal),+) has $features:literal over $divisor:literal) => {
        impl $name {
            /// The design matrix `H`, unscaled, with the features of a point in each row. Fits
            /// and predictions never form it.
            ///
            /// # Errors
            /// [`DimensionMismatch`](crate::Error::DimensionMismatch) for points of another sphere,
            /// and [`OutOfMemory`](crate::Error::OutOfMemory), with the size, if `H` does not fit.
            ///
            #[doc = example!($name $(, $width)+)]
            #[doc = shows!("assert_eq!(network.design(&x)?.dim(), (3, ", $features, "));")]
            pub fn design(&self, points: &Points) -> Result<Array2<f64>> {
                self.0.design(points)
            }

            /// The factor in `gram = scale · H Hᵀ`: one over the product of the widths.
            ///
            #[doc = example!($name $(, $width)+)]
            #[doc = shows!("assert_eq!(network.scale(), 1.0 / ", $divisor, ".0);")]
            pub fn scale(&self) -> f64 {
                self.0.scale()
            }
        }
    };
}
