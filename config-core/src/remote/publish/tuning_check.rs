//! Finds what a tuning file would get wrong, before any player has it.

use crate::declare::CONDITIONS;
use crate::declare::WHEN;
use crate::format::Document;
use crate::remote::manifest::TUNING;
use crate::remote::tuning::INSTALL_ID;
use crate::stack::Mode;
use crate::stack::finding::{Finding, Seriousness, list_problems};
use crate::value::suggest::nearest;
use crate::value::{ProblemKind, Table, Text, Value, ValueError};
use crate::{Builder, Error, Problem, Severity};

/// The problems that today's game has with `text`. A player's game would only warn of them, and go on
/// without those values, so here they are errors.
pub(super) fn for_today(game: &Builder, text: &[u8]) -> Result<Vec<Problem>, Error> {
    let game = game.clone().trying_tuning(TUNING, text);
    let document = Document::parse(TUNING.into(), text).ok();
    let sections = document.as_ref().and_then(|it| it.root.get(WHEN)).and_then(Value::as_table);
    // A rule across fields is checked only for the sections that are on.
    let with_each_tag =
        sections.into_iter().flat_map(|it| it.keys()).map(|tag| game.clone().tag(&**tag));
    let mut problems = document.as_ref().map_or(Vec::new(), |it| misspelt_facts(it, &game));
    for game in [game.clone()].into_iter().chain(with_each_tag) {
        let found = match game.load() {
            Ok(config) => config.warnings(),
            // As for a `required` setting that only a player's machine gives.
            Err(Error::Load(problems)) => problems.0,
            Err(error) => return Err(error),
        };
        for problem in found
            .into_iter()
            .filter(|it| it.source.as_ref().is_some_and(|it| it.starts_with(TUNING)))
        {
            let is_harmless = matches!(
                problem.kind,
                ProblemKind::Renamed { .. }
                    | ProblemKind::MissingFeature { .. }
                    | ProblemKind::NoVersion
            );
            let problem = Problem {
                severity: if is_harmless { Severity::Warning } else { Severity::Error },
                ..problem
            };
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
    }
    Ok(problems)
}

/// A fact may come later, so any name may be right. But a missing one fails its test without a word.
fn misspelt_facts(tuning: &Document, game: &Builder) -> Vec<Problem> {
    let known: Vec<_> = game.fact_names().chain([INSTALL_ID, "version"]).collect();
    let conditions =
        tuning.root.get(CONDITIONS).and_then(Value::as_table).into_iter().flat_map(Table::iter);
    let tested = conditions.filter_map(|(_, tests)| tests.as_table()).flat_map(Table::keys);
    let finding = |name: &Text| {
        let meant = nearest(name, known.iter().copied()).filter(|meant| meant != name)?;
        let message =
            format!("{TUNING} tests the fact `{name}`, which the game does not give at its start");
        Some(Finding::new(
            Seriousness::Notice,
            None,
            ValueError::unknown_key(Some(meant)).with_message(message),
        ))
    };
    list_problems(tested.filter_map(finding).collect(), Mode::Normal)
}
