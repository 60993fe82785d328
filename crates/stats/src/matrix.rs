//! A small dense square matrix.

use std::ops::{Index, IndexMut};

#[derive(Clone, Debug)]
pub struct Matrix {
    pub size: usize,
    cells: Vec<f64>,
}

impl Matrix {
    pub fn zeros(size: usize) -> Self {
        Self { size, cells: vec![0.0; size * size] }
    }

    pub fn times(&self, factor: f64) -> Self {
        Self { size: self.size, cells: self.cells.iter().map(|cell| cell * factor).collect() }
    }

    /// Quick where `self` is mostly zeros.
    pub fn product(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.size);
        for row in 0..self.size {
            for (inner, &factor) in self[row].iter().enumerate().filter(|(_, factor)| **factor != 0.0) {
                product[row].iter_mut().zip(&other[inner]).for_each(|(cell, term)| *cell += factor * term);
            }
        }
        product
    }

    pub fn transposed(&self) -> Self {
        let cells = (0..self.size).flat_map(|column| (0..self.size).map(move |row| self[row][column]));
        Self { size: self.size, cells: cells.collect() }
    }

    /// By Gauss-Jordan elimination. The matrix must be positive definite, and so needs no pivoting.
    pub fn inverse(mut self) -> Self {
        for pivot in 0..self.size {
            let scale = 1.0 / std::mem::replace(&mut self[pivot][pivot], 1.0);
            self[pivot].iter_mut().for_each(|cell| *cell *= scale);
            let pivot_row = self[pivot].to_vec();
            for row in (0..self.size).filter(|&row| row != pivot) {
                let factor = std::mem::take(&mut self[row][pivot]);
                self[row].iter_mut().zip(&pivot_row).for_each(|(cell, term)| *cell -= factor * term);
            }
        }
        self
    }
}

impl Index<usize> for Matrix {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.cells[row * self.size..][..self.size]
    }
}

impl IndexMut<usize> for Matrix {
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.cells[row * self.size..][..self.size]
    }
}
