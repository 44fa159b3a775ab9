//! The library, through its public interface.

mod agree;
mod boards;
mod constraints;
mod cover;
mod damage;
mod edge_cases;
mod examples;
mod formats;
mod jobs;
mod join;
mod lanes;
mod layouts;
mod learning;
mod limits;
mod model;
mod one_line;
mod queens;
mod questions;
mod render;
mod repair;
mod stored_models;
mod sudoku;
mod sudoku_text;
mod support;
mod threads;
mod trace;
