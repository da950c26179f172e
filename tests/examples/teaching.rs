//! The teaching examples show what their comments say.

use crate::run::{Folder, assert_close};

fn last_numbers(text: &str) -> Vec<f64> {
    text.lines().filter_map(|line| line.rsplit(' ').next()?.parse().ok()).collect()
}

#[test]
fn first_fit_shows_that_a_penalty_helps_with_noise() {
    let errors = last_numbers(&Folder::new().run("first_fit"));
    assert!(errors[1] < 0.7 * errors[0], "{errors:?}");
}

#[test]
fn own_kernel_fits_with_two_kernels_and_is_refused_the_third() {
    let text = Folder::new().run("own_kernel");
    // The target is 1/2. A dense NumPy solve with the exponential kernel gives 0.498796.
    assert_close(&last_numbers(&text), &[0.498796, 0.5], 5e-5);
    assert!(text.contains("not positive definite"));
}

#[test]
fn spectra_shows_the_degrees_that_each_kernel_lacks() {
    let folder = Folder::new();
    assert_eq!(last_numbers(&folder.run("spectra")), [49.0, 49.0, 0.0, 0.0, 69.0, 0.0]);
    assert_eq!(folder.picture("spectra.png").0, 1200);
}
