use std::fmt::{self, Display, Formatter};

use super::{Cell, Grid};

/// The side of a cell, and the space around each grid, in pixels.
pub(super) const CELL_SIZE: usize = 40;
pub(super) const MARGIN: usize = 12;

/// A sheet has as many grids side by side as fit this width, which prints well on A4 and Letter.
const SHEET_WIDTH: usize = 800;

const TEXT_COLOUR: &str = "#1c1c1c";
const ANSWER_COLOUR: &str = "#1d4fa8";

/// Several grids as one SVG document, in rows.
pub fn sheet(grids: &[Grid]) -> String {
    Sheet(grids).to_string()
}

struct Sheet<'a>(&'a [Grid]);

impl Display for Sheet<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let measure_slot =
            |cells: fn(&Grid) -> usize| self.0.iter().map(cells).max().unwrap_or(0) * CELL_SIZE + 2 * MARGIN;
        let (slot_width, slot_height) = (measure_slot(|grid| grid.columns), measure_slot(|grid| grid.rows));
        let slot_height = slot_height + if self.0.iter().any(|grid| grid.caption.is_some()) { MARGIN } else { 0 };
        let per_row = (SHEET_WIDTH / slot_width).min(self.0.len()).max(1);
        let (width, height) = (per_row * slot_width, self.0.len().div_ceil(per_row).max(1) * slot_height);
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        writeln!(f, r#"viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle">"#)?;
        writeln!(f, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        for (index, grid) in self.0.iter().enumerate() {
            let (x, y) = (index % per_row * slot_width + MARGIN, index / per_row * slot_height + MARGIN);
            writeln!(f, r#"<g transform="translate({x} {y})">"#)?;
            grid.write_fills(f)?;
            grid.write_lines(f)?;
            grid.write_labels(f)?;
            if let Some(caption) = &grid.caption {
                let (x, y) = (grid.columns * CELL_SIZE / 2, grid.rows * CELL_SIZE + 3 * MARGIN / 2);
                // A long caption shrinks to the width of the grid.
                let size =
                    (8 * (grid.columns * CELL_SIZE + 2 * MARGIN) / 5 / caption.chars().count().max(1)).clamp(1, 16);
                writeln!(
                    f,
                    r#"<text x="{x}" y="{y}" font-size="{size}" fill="{TEXT_COLOUR}">{}</text>"#,
                    escape_xml(caption)
                )?;
            }
            writeln!(f, "</g>")?;
        }
        writeln!(f, "</svg>")
    }
}

impl Grid {
    /// Each cell with the coordinates of its top left corner.
    fn iter_positioned_cells(&self) -> impl Iterator<Item = (usize, usize, &Cell)> {
        self.cells
            .iter()
            .enumerate()
            .map(|(i, cell)| (i % self.columns * CELL_SIZE, i / self.columns * CELL_SIZE, cell))
    }

    fn write_fills(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.checkered {
            // The dark squares of a row are the dashes of one thick line.
            let (width, height) = (self.columns * CELL_SIZE, self.rows * CELL_SIZE);
            writeln!(f, r##"<rect width="{width}" height="{height}" fill="#f2e3c6"/>"##)?;
            write!(f, r##"<path stroke="#c49a6c" stroke-width="{CELL_SIZE}" stroke-dasharray="{CELL_SIZE}" d=""##)?;
            for row in 0..self.rows {
                write!(f, "M{} {}H{width}", (row + 1) % 2 * CELL_SIZE, row * CELL_SIZE + CELL_SIZE / 2)?;
            }
            writeln!(f, r#""/>"#)?;
        }
        for (x, y, cell) in self.iter_positioned_cells() {
            let square = format_args!(r#"<rect x="{x}" y="{y}" width="{CELL_SIZE}" height="{CELL_SIZE}""#);
            if let Some(group) = cell.group {
                // Steps of the golden angle keep any number of hues apart.
                let (hue, lightness) = (u64::from(group) * 137 % 360, 80 - group % 3 * 7);
                writeln!(f, r#"{square} fill="hsl({hue},65%,{lightness}%)"/>"#)?;
            } else if cell.given {
                writeln!(f, r#"{square} fill-opacity="0.12"/>"#)?;
            }
        }
        Ok(())
    }

    fn write_lines(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (width, height) = (self.columns * CELL_SIZE, self.rows * CELL_SIZE);
        let write_grid_lines = |f: &mut Formatter<'_>, (rows, columns): (usize, usize)| {
            (rows..self.rows).step_by(rows).try_for_each(|row| write!(f, "M0 {}H{width}", row * CELL_SIZE))?;
            (columns..self.columns)
                .step_by(columns)
                .try_for_each(|column| write!(f, "M{} 0V{height}", column * CELL_SIZE))
        };
        if !self.checkered && self.cells.len() > 1 {
            write!(f, r#"<path stroke="{TEXT_COLOUR}" stroke-opacity="0.3" d=""#)?;
            write_grid_lines(f, (1, 1))?;
            writeln!(f, r#""/>"#)?;
        }
        write!(f, r#"<path fill="none" stroke="{TEXT_COLOUR}" stroke-width="2" stroke-linecap="square" "#)?;
        write!(f, r#"d="M0 0H{width}V{height}H0Z"#)?;
        self.boxes.map_or(Ok(()), |boxes| write_grid_lines(f, boxes))?;
        for (x, y, cell) in self.iter_positioned_cells() {
            let (row, column) = (y / CELL_SIZE, x / CELL_SIZE);
            if row > 0 && self.get_cell(row - 1, column).group != cell.group {
                write!(f, "M{x} {y}h{CELL_SIZE}")?;
            }
            if column > 0 && self.get_cell(row, column - 1).group != cell.group {
                write!(f, "M{x} {y}v{CELL_SIZE}")?;
            }
        }
        writeln!(f, r#""/>"#)
    }

    fn write_labels(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let has_givens = self.cells.iter().any(|cell| cell.given);
        for (x, y, cell) in self.iter_positioned_cells() {
            let (text, size) = match (cell.glyph, &cell.label) {
                (Some(glyph), _) => (escape_xml(&glyph.to_string()), 32),
                // Longer labels shrink to fit the cell.
                (None, Some(label)) => (escape_xml(label), (56 / label.chars().count().max(1)).clamp(4, 22)),
                (None, None) => continue,
            };
            let (x, baseline) = (x + CELL_SIZE / 2, y + CELL_SIZE / 2 + size * 9 / 25);
            let colour = if has_givens && !cell.given { ANSWER_COLOUR } else { TEXT_COLOUR };
            let weight = if cell.given { r#" font-weight="bold""# } else { "" };
            writeln!(f, r#"<text x="{x}" y="{baseline}" font-size="{size}" fill="{colour}"{weight}>{text}</text>"#)?;
        }
        Ok(())
    }
}

/// `text` as the content of an element.
pub(super) fn escape_xml(text: &str) -> String {
    if !text.contains(['&', '<', '>']) {
        return text.to_owned();
    }
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
