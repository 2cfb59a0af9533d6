//! A level's tiles, from rows of text.

use anyhow::{Context, Result, bail, ensure};

use crate::geometry::{Area, COLUMNS, Point, ROWS, area, point};

/// What stands still in a level.
#[derive(Debug)]
pub struct Map {
    solid: [[bool; COLUMNS]; ROWS],
    /// Where the player's feet start.
    pub start: Point,
    /// The goal.
    pub flag: Area,
    /// The coins, at the start.
    pub coins: Vec<Area>,
    /// What sends the player back to the start.
    pub spikes: Vec<Area>,
}

impl Map {
    /// Reads rows of `#` ground, `o` coin, `^` spikes, `P` player, `F` flag, and `.` or space. The
    /// last row is the bottom of the world.
    pub fn parse(rows: &[impl AsRef<str>]) -> Result<Self> {
        ensure!(rows.len() <= ROWS, "it has {} rows, and the world has {ROWS}", rows.len());
        let (mut solid, mut start, mut flag) = ([[false; COLUMNS]; ROWS], None, None);
        let (mut coins, mut spikes) = (Vec::new(), Vec::new());
        for (number, (text, row)) in (1..).zip(rows.iter().zip(ROWS - rows.len()..)) {
            for (column, tile) in text.as_ref().chars().enumerate() {
                ensure!(
                    column < COLUMNS,
                    BadRow(number, format!("is longer than {COLUMNS} tiles"))
                );
                let feet = point(column as f32 + 0.5, row as f32 + 1.0);
                match tile {
                    '.' | ' ' => {}
                    '#' => solid[row][column] = true,
                    'o' => coins.push(Area::standing(feet - point(0.0, 0.1), 0.8, 0.8)),
                    '^' => spikes.push(Area::standing(feet, 0.6, 0.4)),
                    'P' if start.is_none() => start = Some(feet),
                    'F' if flag.is_none() => flag = Some(Area::standing(feet, 0.5, 2.0)),
                    'P' | 'F' => bail!(BadRow(number, format!("has a second `{tile}`"))),
                    _ => bail!(BadRow(
                        number,
                        format!("has `{tile}`, and the tiles are . # o ^ P F")
                    )),
                }
            }
        }
        let start = start.context("it has no player, `P`")?;
        Ok(Self { solid, start, flag: flag.context("it has no flag, `F`")?, coins, spikes })
    }

    /// Whether there is ground at a place on the screen.
    pub fn is_ground(&self, column: i32, row: i32) -> bool {
        let tile =
            || self.solid.get(usize::try_from(row).ok()?)?.get(usize::try_from(column).ok()?);
        tile() == Some(&true)
    }

    /// The tiles that overlap `within`. The world has walls and, out of sight, a ceiling.
    pub fn solids(&self, within: Area) -> impl Iterator<Item = Area> {
        let span = |from: f32, to: f32| from.floor() as i32..to.ceil() as i32;
        span(within.y, within.bottom())
            .flat_map(move |row| span(within.x, within.right()).map(move |column| (column, row)))
            .filter(|&(column, row)| {
                !(0..COLUMNS as i32).contains(&column) || row < -2 || self.is_ground(column, row)
            })
            .map(|(column, row)| area(column as f32, row as f32, 1.0, 1.0))
            .filter(move |tile| tile.overlaps(within))
    }
}

/// A row's number, counted from 1, and what is wrong with it.
#[derive(Debug)]
pub struct BadRow(usize, String);

impl BadRow {
    /// Its line in the `script` that gave these `rows`, if that spells them out, each on a line of its own.
    pub fn line_in(&self, script: &str, rows: &[String]) -> Option<usize> {
        let mut lines = (1..).zip(script.lines());
        let mut line_of =
            |row: &String| lines.find(|(_, line)| line.split(['"', '`']).any(|it| it == row));
        rows[..self.0].iter().try_fold(0, |_, row| Some(line_of(row)?.0))
    }
}

impl std::fmt::Display for BadRow {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "row {} {}", self.0, self.1)
    }
}
