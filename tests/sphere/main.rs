//! Spheres, points, angles and samplers.

#[path = "../common/mod.rs"]
mod common;
mod measures;
mod points;
mod samplers;

fn sphere(d: usize) -> spherical_kernels::Sphere {
    spherical_kernels::Sphere::in_ambient(d).unwrap()
}
