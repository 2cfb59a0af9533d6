//! What the formats share in editing text.
//!
//! An edit walks the old tree and the new one side by side. Where they differ, the old tree's spans
//! say which stretch of text to change. The changes are collected, and made in one pass at the end.

pub(crate) mod align;
pub(crate) mod brackets;
pub(crate) mod comments;
pub(crate) mod compare;
pub(crate) mod lines;
pub(crate) mod splices;
