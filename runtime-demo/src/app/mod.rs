//! What is around the game: its window and its clock, in a program or in a web page.

#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(target_family = "wasm")]
mod page;
mod session;
mod window;

#[cfg(not(target_family = "wasm"))]
pub use desktop::main;
#[cfg(target_family = "wasm")]
pub use page::main;
