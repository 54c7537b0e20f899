//! Rows from several clusters, aligned as kubectl aligns them.

use crate::output::say;

/// Remembers its widths, so that a watch's later rows line up with the first.
#[derive(Default)]
pub struct Columns(Vec<usize>);

impl Columns {
    pub fn print(&mut self, rows: &[Vec<String>]) {
        self.align(rows).into_iter().for_each(say);
    }

    fn align(&mut self, rows: &[Vec<String>]) -> Vec<String> {
        let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
        for row in &rows {
            self.0.resize(self.0.len().max(row.len()), 0);
            self.0.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
        }
        let pad = |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width + 3 - cell.chars().count()));
        rows.iter().map(|row| row.iter().zip(&self.0).map(pad).collect::<String>().trim_end().to_owned()).collect()
    }
}

/// What a member sends must neither drive the terminal nor pass for another's row.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_rows_line_up_and_stay_one_line() {
        let mut columns = Columns::default();
        let mut align =
            |rows: &[[&str; 2]]| columns.align(&Vec::from_iter(rows.iter().map(|row| row.map(Into::into).into())));
        assert_eq!(align(&[["NAME", "AGE"], ["zoë-1", "1d"]]), ["NAME    AGE", "zoë-1   1d"]);
        assert_eq!(align(&[["a", "x\n\u{1b}y"]]), ["a       x  y"]);
    }
}
