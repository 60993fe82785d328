//! The Bradley-Terry model, fitted by Newton's method to a matrix of wins.

use crate::matrix::Matrix;
use crate::{Estimate, Undefined};

pub struct Fit {
    /// Each system's log-strength. Their mean is 0.
    pub strengths: Vec<Estimate>,
    /// With zeros for the systems that have no strength.
    pub inverse_information: Matrix,
}

const MAX_ROUNDS: usize = 200;
const SETTLED: f64 = 1e-10;
/// No strength moves further in a round. From far off, a whole step of Newton's can overshoot.
const LONGEST_STEP: f64 = 1.0;

/// The chance that a system of the first strength beats one of the second.
pub fn chance(own: f64, other: f64) -> f64 {
    1.0 / (1.0 + (other - own).exp())
}

/// `wins` has how often each row's system beat each column's.
pub fn fit(wins: &Matrix) -> Fit {
    let beats = beats_by_chain(wins);
    let rated = largest_group(wins, &beats);

    let mut strengths = vec![0.0; rated.len()];
    let mut inverse = Matrix::zeros(0);
    for _ in 0..MAX_ROUNDS {
        let (gradient, information) = derivatives(wins, &rated, &strengths);
        inverse = centred_inverse(information);
        let step = |row: usize| inverse[row].iter().zip(&gradient).map(|(cell, slope)| cell * slope).sum();
        let steps: Vec<f64> = (0..rated.len()).map(step).collect();

        let longest = steps.iter().fold(0.0, |longest: f64, step| longest.max(step.abs()));
        let damping = (LONGEST_STEP / longest).min(1.0);
        strengths.iter_mut().zip(steps).for_each(|(strength, step)| *strength += damping * step);
        if longest < SETTLED {
            break;
        }
    }

    let mut fit = Fit {
        strengths: (0..wins.size).map(|system| Err(why_unrated(system, &rated, &beats))).collect(),
        inverse_information: Matrix::zeros(wins.size),
    };
    for (row, &system) in rated.iter().enumerate() {
        fit.strengths[system] = Ok(strengths[row]);
        rated
            .iter()
            .zip(&inverse[row])
            .for_each(|(&other, &cell)| fit.inverse_information[system][other] = cell);
    }
    fit
}

/// For each system, those that it beat, those that they beat, and so on. A tie is a win for both.
fn beats_by_chain(wins: &Matrix) -> Vec<Vec<bool>> {
    let mut beats: Vec<Vec<bool>> =
        (0..wins.size).map(|system| wins[system].iter().map(|&wins| wins > 0.0).collect()).collect();
    for link in 0..wins.size {
        let onward = beats[link].clone();
        for row in beats.iter_mut().filter(|row| row[link]) {
            row.iter_mut().zip(&onward).for_each(|(own, onward)| *own |= onward);
        }
    }
    beats
}

/// The most systems that all beat each other by some chain. Of equal groups, the one with most votes.
fn largest_group(wins: &Matrix, beats: &[Vec<bool>]) -> Vec<usize> {
    let won: Vec<f64> = (0..wins.size).map(|system| wins[system].iter().sum()).collect();
    let group =
        |own: usize| Vec::from_iter((0..wins.size).filter(|&other| beats[own][other] && beats[other][own]));
    let size =
        |group: &Vec<usize>| (group.len(), group.iter().map(|&system| won[system]).sum::<f64>() as u64);
    (0..wins.size).rev().map(group).max_by_key(size).unwrap_or_default()
}

fn why_unrated(system: usize, rated: &[usize], beats: &[Vec<bool>]) -> Undefined {
    let is_rival = |other: usize| rated.is_empty() || rated.contains(&other);
    let has_won = (0..beats.len()).any(|other| beats[system][other] && is_rival(other));
    let has_lost = (0..beats.len()).any(|other| beats[other][system] && is_rival(other));
    match (has_won, has_lost) {
        (true, false) => Undefined::NeverLost,
        (false, true) => Undefined::NeverWon,
        _ => Undefined::NotConnected,
    }
}

/// The log-likelihood's gradient, and minus its second derivatives.
fn derivatives(wins: &Matrix, rated: &[usize], strengths: &[f64]) -> (Vec<f64>, Matrix) {
    let mut gradient = vec![0.0; rated.len()];
    let mut information = Matrix::zeros(rated.len());
    for (row, &own) in rated.iter().enumerate() {
        for (column, &other) in rated.iter().enumerate().filter(|&(column, _)| column != row) {
            let votes = wins[own][other] + wins[other][own];
            let chance = chance(strengths[row], strengths[column]);
            gradient[row] += wins[own][other] - votes * chance;
            information[row][column] -= votes * chance * (1.0 - chance);
            information[row][row] += votes * chance * (1.0 - chance);
        }
    }
    (gradient, information)
}

/// Adding one number to every strength changes nothing, so the information is singular. This is its inverse among
/// the strengths whose mean is 0.
fn centred_inverse(mut information: Matrix) -> Matrix {
    let size = information.size;
    let shift = (0..size).map(|row| information[row][row]).sum::<f64>() / (size * size) as f64;
    (0..size).for_each(|row| information[row].iter_mut().for_each(|cell| *cell += shift));

    let mut inverse = information.inverse();
    let shift_back = 1.0 / (shift * (size * size) as f64);
    (0..size).for_each(|row| inverse[row].iter_mut().for_each(|cell| *cell -= shift_back));
    inverse
}
