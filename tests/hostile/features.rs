//! Networks of finite width.

use std::sync::Arc;

use spherical_kernels::Result;
use spherical_kernels::ndarray::{Array2, ArrayView2};
use spherical_kernels::prelude::*;

use crate::draw::{Draw, HUGE};
use crate::kernel::{applies, bias};
use crate::{close, exactly, finite, is_product, largest, only_if, run};

type Table = Box<dyn Fn(&Points) -> Result<Array2<f64>>>;

/// A network of any kind, with the methods that no trait offers.
pub struct Network {
    pub kernel: Arc<dyn Kernel>,
    first: Array2<f64>,
    bias: Bias,
    hidden: Table,
    /// The design matrix and its scale, if there is one.
    design: Option<(Table, f64)>,
}

macro_rules! erased {
    ($network:expr) => {{
        let (network, own) = ($network.clone(), $network.clone());
        assert_eq!((network.limit().sphere(), network.limit().bias()), (own.sphere(), own.bias()));
        let (first, bias) = (network.first_layer().to_owned(), network.bias());
        let hidden = Box::new(move |x: &Points| own.hidden(x));
        Network { kernel: Arc::new(network), first, bias, hidden, design: None }
    }};
    ($network:expr, with design) => {{
        let (own, scale) = ($network.clone(), $network.scale());
        Network { design: Some((Box::new(move |x| own.design(x)), scale)), ..erased!($network) }
    }};
}

fn is_layer(weights: ArrayView2<f64>, inputs: usize) -> bool {
    let size = largest(weights);
    let in_range = size == 0.0 || (1e-50..=1e50).contains(&size);
    weights.nrows() > 0 && weights.ncols() == inputs && finite(weights) && in_range
}

fn three_layers(
    d: &Draw,
    sphere: Sphere,
    bias: Bias,
    first: &Array2<f64>,
    valid: bool,
) -> Result<ThreeLayerFeatures> {
    if d.pick("given", &[false, true]) {
        let second = d.table(d.length("units", 70), d.about(first.nrows())).mapv(|x| x as f32);
        let valid = valid && is_layer(second.mapv(f64::from).view(), first.nrows());
        return exactly(valid, ThreeLayerFeatures::from_weights(sphere, bias, first, &second));
    }
    let (p1, p2, rng) = (d.count("p1", 40), d.count("p2", 70), &mut d.rng());
    let valid = p1.min(p2) > 0 && p1.max(p2) < HUGE[0];
    let _ = exactly(valid, ThreeLayerFeatures::sample(sphere, p1, p2, rng));
    let network = exactly(valid, ThreeLayerFeatures::sample_biased(sphere, bias, p1, p2, rng))?;
    assert_eq!(network.second_layer().dim(), (p2, p1));
    Ok(network)
}

pub fn network(d: &Draw, sphere: Sphere) -> Result<Network> {
    let bias = bias(d)?;
    let inputs = sphere.ambient_dim() + usize::from(bias != Bias::NONE);
    let first = d.table(d.length("units", 70), d.about(inputs));
    let valid = is_layer(first.view(), inputs);
    macro_rules! one_layer {
        ($name:ident $($design:tt)*) => {{
            let network = if d.pick("given", &[false, true]) {
                exactly(valid, $name::from_weights(sphere, bias, &first))?
            } else {
                let (width, rng) = (d.count("width", 70), &mut d.rng());
                let valid = (1..HUGE[0]).contains(&width);
                let _ = exactly(valid, $name::sample(sphere, width, rng));
                exactly(valid, $name::sample_biased(sphere, bias, width, rng))?
            };
            erased!(network $($design)*)
        }};
    }
    Ok(match d.pick("network", &["ReLU", "two-layer", "mixed", "three-layer"]) {
        "ReLU" => one_layer!(ReluFeatures, with design),
        "two-layer" => one_layer!(TwoLayerFeatures, with design),
        "mixed" => one_layer!(MixedFeatures),
        _ => {
            let network = three_layers(d, sphere, bias, &first, valid)?;
            erased!(network, with design)
        }
    })
}

#[test]
fn networks() {
    run(500, |d| {
        let sphere = d.sphere();
        let Network { kernel, first, bias, hidden, design } = network(d, sphere)?;
        let x = d.points(d.near(sphere), 12);
        let (valid, b) = (x.sphere() == sphere, bias.on(sphere));
        let design = design.map(|(design, scale)| (exactly(valid, design(&x)), scale));
        let hidden = exactly(valid, hidden(&x));
        let (gram, hidden) = (exactly(valid, kernel.gram(&x))?, hidden?);
        assert!(finite(&gram) && gram == gram.t() && hidden.dim() == (x.len(), first.nrows()));
        let (size, rest) = (largest(&first), ((1.0 - b) * (1.0 + b)).sqrt());
        for ((i, unit), &found) in hidden.indexed_iter() {
            let lifted =
                x.view().row(i).into_iter().map(|x| rest * x).chain([b]).collect::<Vec<_>>();
            let input: f64 = first.row(unit).iter().zip(lifted).map(|(w, x)| w * x).sum();
            close(found, input.max(0.0), 1e-13 * size);
        }
        // Rounding is relative to the weights, however few units are active.
        let peak = largest(&gram).max(size * size);
        if let Some((design, scale)) = design {
            let design = design?;
            let product = |i, j| scale * design.row(i).dot(&design.row(j));
            gram.indexed_iter().for_each(|((i, j), &k)| close(k, product(i, j), 1e-12 * peak));
        }
        assert_eq!(kernel.describe().unwrap().build().unwrap().gram(&x).as_ref(), Ok(&gram));
        let z = d.points(sphere, 90);
        let cross = kernel.cross(&x, &z).unwrap();
        applies(d, &kernel, [&x, &z], &cross, peak.max(largest(&cross)))
    });
}

#[test]
fn pseudo_ground_truths() {
    run(100, |d| {
        let network = ThreeLayerFeatures::sample(Sphere::S2, 9, 9, &mut d.rng())?;
        let (nodes, x) = (d.points(Sphere::S2, 30), d.points(d.near(Sphere::S2), 30));
        let g = d.table(d.about(nodes.len()), d.length("outputs", 2));
        let valid = x.sphere() == Sphere::S2 && g.nrows() == nodes.len() && finite(&g);
        let f = only_if(valid, network.pseudo_ground_truth(&nodes, &g, &x))?;
        is_product(f.view(), &network.cross(&x, &nodes)?, g.view(), 1e-13);
        Ok(())
    });
}
