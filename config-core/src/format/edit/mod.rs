//! What the formats share in editing text.
//!
//! An edit walks the old tree and the new one side by side. Where they differ, the old tree's spans
//! say which stretch of text to change. The changes are collected, and made in one pass at the end.

pub(super) mod align;
pub(super) mod brackets;
pub(super) mod comments;
pub(super) mod compare;
pub(super) mod lines;
pub(super) mod splices;
