use std::fmt::{self, Display, Formatter};
use std::iter::repeat_n;

use super::{Cell, Grid};

fn get_label(cell: &Cell) -> &str {
    cell.label.as_deref().unwrap_or(".")
}

impl Display for Grid {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width = self.cells.iter().map(|cell| get_label(cell).chars().count()).max().unwrap_or(0);
        // Brackets replace the space between cells, so with any given each cell is padded on both sides.
        let bracketed = self.cells.iter().any(|cell| cell.given);
        let (box_rows, box_columns) = self.boxes.unwrap_or((self.rows.max(1), self.columns.max(1)));
        let boxes = || (0..self.columns).step_by(box_columns).map(|left| left..self.columns.min(left + box_columns));

        let mut separator = String::new();
        if self.boxes.is_some() {
            for columns in boxes() {
                let inside = if bracketed { columns.len() * (width + 2) } else { columns.len() * (width + 1) + 1 };
                separator.push('+');
                separator.extend(repeat_n('-', inside));
            }
            separator.push_str("+\n");
        }
        let bar = if self.boxes.is_some() { "|" } else { "" };

        let mut line = String::new();
        for row in 0..self.rows {
            if row % box_rows == 0 {
                f.write_str(&separator)?;
            }
            line.clear();
            for columns in boxes() {
                line.push_str(bar);
                line.extend(repeat_n(' ', usize::from(self.boxes.is_some() && !bracketed)));
                for cell in columns.map(|column| self.get_cell(row, column)) {
                    line.extend(bracketed.then_some(if cell.given { '[' } else { ' ' }));
                    line.extend(repeat_n(' ', width - get_label(cell).chars().count()));
                    line.push_str(get_label(cell));
                    line.push(if cell.given { ']' } else { ' ' });
                }
            }
            line.push_str(bar);
            writeln!(f, "{}", line.trim_end())?;
        }
        f.write_str(&separator)?;
        self.caption.iter().try_for_each(|caption| writeln!(f, "{caption}"))
    }
}
